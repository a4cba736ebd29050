// A document, opened at a passage.

import { address, get } from "./api.js";
import { citation, moreLike, titleOf } from "./citations.js";
import { h, put, slicer } from "./dom.js";
import { judgeControls } from "./inbox.js";

const REACH = 50_000; // characters drawn at first on each side of the passage: megabytes would stall the page
// A line of about a page's width, when no blank line, indent or list item follows it.
const WRAPPED = /^([^\n]{55,120})\n(?![\s\-*•#|>]|\d\d?[.)]\s)/gm;

export function show({ docno, start = 0, end = 0, topic }) {
  return [get("show", { docno }).then((found) => article(found, +start, +end, topic))];
}

function article(found, start, end, topic) {
  const slice = slicer(found.text.replace(WRAPPED, "$1 ")); // of the same length, so offsets hold
  const text = h("div", { class: "text" });
  function draw(reach) {
    const [from, to] = [Math.max(0, start - reach), end + reach];
    const whole = () => h("button", { onclick: () => draw(Infinity) }, "Show the whole document");
    const passage = end > start && h("mark", { tabindex: -1, "data-focus": true }, slice(start, end));
    put(text, from > 0 && whole(), slice(from, start), passage, slice(end, to), slice(to, to + 1) && whole());
  }
  draw(REACH);
  const fields = Object.entries(found.fields).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  const follow = h("a", { href: address("topics", { example: found.docno }) }, "Start a topic from this");
  return h("article", {},
    h("h1", {}, titleOf(found)),
    citation({ ...found, line: null, page: null, anchor: null }, moreLike(found), follow),
    fields.length > 0 && h("dl", {}, fields),
    text,
    judgeControls(found, topic),
    h("p", { class: "facts" }, found.source));
}
