// A topic's two plots.

import { counted, h, percent, svg } from "./dom.js";

const MAX_DOTS = 30; // more would run together
const LEFT = 34; // room for the labels

// A level line across a plot, with its label on the left.
const rule = (y, label, width) => [
  svg("line", { x1: LEFT, x2: LEFT + width, y1: y, y2: y }),
  svg("text", { x: LEFT - 5, y: y + 3, "text-anchor": "end" }, label),
];

// Precision after each judged delivery. A filled dot is a yes, a hollow one a no.
export function precisionPlot(steps) {
  if (!steps.length) return null;
  const [WIDTH, TOP, HEIGHT] = [170, 6, 48];
  const x = (index) => LEFT + (WIDTH * (index + 0.5)) / steps.length;
  const y = (share) => TOP + HEIGHT * (1 - share);
  const dot = ({ docno, precision, relevant }, index) =>
    svg("circle", { class: !relevant && "no", cx: x(index), cy: y(precision), r: 2.5 }, svg("title", {}, docno));
  const caption = `Precision over ${counted(steps.length, "judgement")}`;
  const label = `${caption}, now ${percent(steps.at(-1).precision)}`;
  return [
    svg("svg", { viewBox: `0 0 ${LEFT + WIDTH} ${HEIGHT + 2 * TOP}`, role: "img", "aria-label": label },
      [0, 1].map((share) => rule(y(share), percent(share), WIDTH)),
      svg("polyline", { points: steps.map(({ precision }, index) => `${x(index)},${y(precision)}`).join(" ") }),
      steps.length <= MAX_DOTS && steps.map(dot)),
    h("figcaption", {}, caption),
  ];
}

// Relevant documents found against documents read. It flattens as the backlog runs out of them.
export function recallPlot({ read, found, found_at: foundAt }) {
  const [WIDTH, TOP, HEIGHT, BOTTOM] = [226, 8, 80, 18];
  const [across, up] = [Math.max(read, 10), Math.max(found, 5)];
  const x = (count) => LEFT + (WIDTH * count) / across;
  const y = (count) => TOP + HEIGHT * (1 - count / up);
  const tick = (count, anchor) =>
    svg("text", { x: x(count), y: y(0) + 14, "text-anchor": anchor }, count.toLocaleString("en"));
  const corners = [[0, 0], ...foundAt.flatMap((at, before) => [[at, before], [at, before + 1]]), [read, found]];
  const label = `${found} relevant found in ${counted(read, "document")} read`;
  return h("figure", { class: "recall" },
    svg("svg", { viewBox: `0 0 ${LEFT + WIDTH} ${TOP + HEIGHT + BOTTOM}`, role: "img", "aria-label": label },
      [0, up].map((count) => rule(y(count), count.toLocaleString("en"), WIDTH)),
      tick(0, "start"), tick(across, "end"),
      svg("polyline", { points: corners.map(([at, count]) => `${x(at)},${y(count)}`).join(" ") })),
    h("figcaption", {}, "Relevant found, against documents read"));
}
