// A document's blocks as headings, paragraphs, lists, tables and code. Each piece is drawn only when it is wanted.

import { h } from "./dom.js";
import { highlighting, slicer, wrapping } from "./marks.js";
import { table } from "./tables.js";

const MAX_PIECE = 20_000; // characters
// A line of about a page's width, when no blank line, indent or list item follows it.
const WRAPPED = /^([^\n]{55,160})\n(?![\s\-*•#|>]|\d\d?[.)]\s)/gm;
const OF_TABLE = ["header", "row"];

// The marks are stretches of the text: the `cited` passage, the `answer` in it, and a query's `words`.
export function piecesOf({ text, title, blocks: stored }, marks) {
  const plain = text.replace(/[\u{10000}-\u{10ffff}]/gu, "x"); // in which a position is an offset
  const blocks = stored.flatMap((block) => divided(block, plain));
  const exact = marker(slicer(text), marks);
  const flowing = marker(slicer(text.replace(WRAPPED, "$1 ")), marks); // of the same length, so offsets hold
  const isTitled = blocks.length > 0 && slicer(text)(blocks[0].start, blocks[0].end) === title;
  const heading = isTitled ? exact(blocks[0].start, blocks.shift().end) : null;
  const levels = []; // of the headings above: those of the page skip none
  let header;

  function drawing(run) {
    const [{ kind, start, end, level }] = run;
    const placed = { "data-start": start, "data-level": Math.min(level, 4) };
    if (OF_TABLE.includes(kind)) {
      const names = (header = kind === "header" ? run[0] : header);
      return () => table(names, run.filter((block) => block.kind === "row"), plain, exact);
    }
    if (kind !== "caption") header = null;
    if (kind === "heading") {
      while (levels.at(-1) >= level) levels.pop();
      const tag = `h${Math.min(levels.push(level) + 1, 6)}`;
      return () => h(tag, { "data-start": start }, exact(start, end));
    }
    if (kind === "code") return () => h("pre", { ...placed, tabindex: 0 }, h("code", {}, exact(start, end)));
    if (kind === "item") return () => h("ul", {}, run.map(item));
    return () => h("p", { ...placed, class: kind }, flowing(start, end));
  }

  function item({ start, end, level }) {
    const bullet = plain.slice(start, start + 8).match(/^[-*+•]\s+/)?.[0] ?? "";
    return h("li", { class: bullet && "bullet", "data-level": Math.min(level, 4) }, flowing(start + bullet.length, end));
  }

  const pieces = runsOf(blocks).map((run) => ({ start: run[0].start, end: run.at(-1).end, draw: drawing(run) }));
  return { title: heading, pieces };
}

// A paragraph may be a whole text that has no markup, and any block may be endless.
function divided(block, plain) {
  if (!["paragraph", "code"].includes(block.kind)) return [block];
  const parts = [];
  for (let start = block.start; start < block.end; ) {
    const next = plain.slice(start, Math.min(start + MAX_PIECE, block.end));
    const emptyLines = next.match(/^\s*\n/)?.[0].length;
    const length = emptyLines ?? lengthOfPart(next, block.kind);
    const kept = next.slice(0, length).trimEnd();
    if (kept) parts.push({ ...block, start, end: start + kept.length });
    start += length;
  }
  return parts;
}

function lengthOfPart(text, kind) {
  const blank = kind === "paragraph" ? text.search(/\n\s*\n/) : -1;
  const cuts = text.length < MAX_PIECE ? [] : [text.lastIndexOf("\n"), text.lastIndexOf(" ")];
  return [blank, ...cuts, text.length].find((end) => end > 0);
}

// Neighbouring items make a list, and rows a table.
function runsOf(blocks) {
  const runs = [];
  for (const block of blocks) {
    const [first] = runs.at(-1) ?? [];
    const joins = block.kind === "item" ? first?.kind === "item" : block.kind === "row" && OF_TABLE.includes(first?.kind);
    if (joins && block.end - first.start <= MAX_PIECE) runs.at(-1).push(block);
    else runs.push([block]);
  }
  return runs;
}

// A function that gives any stretch of the text, with its marks.
function marker(slice, { cited, answer, words }) {
  const inner = answer ? wrapping([answer], slice, (part) => h("strong", {}, part)) : highlighting(words, slice);
  return wrapping(cited ? [cited] : [], inner, (part) => h("mark", { class: "cited" }, part));
}
