// plotly's own toolbar would offer to upload a chart to its makers' service.
const config = { responsive: true, displaylogo: false, showSendToCloud: false, modeBarButtonsToRemove: ["lasso2d", "select2d"] };

for (const plot of document.querySelectorAll(".plot")) {
  const { data, layout } = JSON.parse(plot.nextElementSibling.textContent);
  plot.style.height = `${layout.height}px`;
  Plotly.newPlot(plot, data, layout, config);
  plot.parentElement.querySelector(".pick")?.addEventListener("change", ({ target }) => {
    Plotly.react(plot, target.value ? pickedOut(data, Number(target.value)) : data, plot.layout, config);
  });
}

// The points of one class in colour, among all the others in grey.
function pickedOut(traces, chosen) {
  const part = (name, inside, marker) => {
    const wanted = (t, i) => t.x[i] !== null && t.customdata[i].includes(chosen) === inside;
    const column = (key) => traces.flatMap((t) => t[key].filter((_, i) => wanted(t, i)));
    const columns = Object.fromEntries(["x", "y", "z", "hovertext", "customdata"].map((key) => [key, column(key)]));
    return { ...traces[0], ...columns, name, marker, visible: true };
  };
  const { size } = traces[0].marker;
  return [part("picked out", true, { color: "#cc3311", size: size + 2 }), part("the rest", false, { color: "#cccccc", size })];
}

document.querySelector(".outcome")?.addEventListener("change", ({ target }) => {
  for (const question of document.querySelectorAll("details[data-outcomes]")) {
    question.hidden = target.value !== "" && !JSON.parse(question.dataset.outcomes).includes(target.value);
  }
});
