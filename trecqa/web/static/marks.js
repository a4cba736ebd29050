// Marking stretches of a text, by the server's offsets.

import { h } from "./dom.js";

// The server counts code points, where JavaScript counts UTF-16 units.
export function slicer(text) {
  if (!/[\ud800-\udfff]/.test(text)) return (start, end) => text.slice(start, end);
  const points = Array.from(text);
  return (start, end) => points.slice(start, end).join("");
}

// Like `draw`, it gives any stretch of a text, but with the parts that lie in these ordered spans passed to `wrap`.
export const wrapping = (spans, draw, wrap) => (from, to) => {
  const parts = [];
  for (let index = firstEndingAfter(spans, from); spans[index]?.[0] < to; index++) {
    const [start, end] = [Math.max(spans[index][0], from), Math.min(spans[index][1], to)];
    if (start >= end) continue;
    parts.push(draw(from, start), wrap(draw(start, end), index));
    from = end;
  }
  return [parts, draw(from, to)];
};

export const highlighting = (spans, draw) => wrapping(spans, draw, (part) => h("mark", {}, part));

// A text with its highlights marked and its entities labelled. Of entities that overlap, the first is shown.
export function marked(text, highlights, entities = []) {
  const shown = [];
  for (const entity of entities.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (entity.start >= (shown.at(-1)?.end ?? 0)) shown.push(entity);
  const label = (part, index) => h("span", { class: "entity", "data-type": shown[index].type }, part);
  return wrapping(shown.map(({ start, end }) => [start, end]), highlighting(highlights, slicer(text)), label)(0, text.length);
}

function firstEndingAfter(spans, offset) {
  let [low, high] = [0, spans.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (spans[middle][1] > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}
