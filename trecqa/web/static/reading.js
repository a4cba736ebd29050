// A document, opened at a passage or a section.

import { address, get, remember } from "./api.js";
import { checksum, citation, moreLike, titleOf } from "./citations.js";
import { facts, h, notice, problem, put, save } from "./dom.js";
import { judgeControls } from "./judgements.js";
import { slicer } from "./marks.js";
import { piecesOf } from "./pieces.js";

const REACH = 50_000; // characters drawn at first on each side of the passage: megabytes would stall the page
const MAX_OUTLINE = 1000; // entries; the deepest levels are left out first

export const show = (given) => [article(given)];

async function article(given) {
  const { docno, q, literal, topic } = given;
  const marking = q && get("marks", { docno, q, literal }).catch(() => null); // a sentence's tags mark nothing here
  const [found, words] = await Promise.all([get("show", { docno }), marking]);
  const [start, end] = [given.start, given.end].map((offset) => Math.max(parseInt(offset) || 0, 0));
  const passage = slicer(found.text)(start, end);
  const isStale = end > start && (given.check ? given.check !== checksum(passage) : end > found.length);
  const cited = end > start && !isStale ? [start, end] : null;
  const section = found.outline.find((each) => `${each.start}` === given.at);
  const middle = section?.start ?? cited?.[0] ?? 0;
  const marks = { cited, words: words?.highlights ?? [], answer: cited && placeOf(given.answer, passage, start) };
  const { title, pieces } = piecesOf(found, marks);
  const outcome = h("div", {});
  const page = section?.page ?? (cited && parseInt(given.page));
  const onclick = async () => put(outcome, await openOriginal(found, page).catch(problem));
  const follow = h("a", { href: address("topics", { example: docno }) }, "Start a topic from this");
  const element = h("article", {},
    h("h1", {}, title ?? titleOf(found)),
    citation({ ...found, line: null, page: null, anchor: null }, moreLike(found), follow),
    fieldsOf(found),
    h("div", { class: "tools" },
      outline(found, given, middle), h("div", {}, h("button", { onclick }, "Open the original")), outcome),
    isStale && notice("This document has changed since the link to it was made, so the passage is not marked."),
    body(pieces, middle),
    await judgeControls(found, topic).catch(problem),
    facts(found.source));
  const target = element.querySelector(section ? `[data-start="${section.start}"]` : "mark.cited");
  target?.setAttribute("tabindex", -1);
  target?.setAttribute("data-focus", "");
  return element;
}

// Where an answer, which has single spaces, stands in its passage.
function placeOf(answer, passage, offset) {
  const pattern = answer?.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&").replace(/\s+/g, "\\s+");
  const match = pattern && (passage.match(`(?<!\\w)${pattern}(?!\\w)`) ?? passage.match(pattern));
  return match && [match.index, match.index + match[0].length]
    .map((end) => offset + Array.from(passage.slice(0, end)).length);
}

// The rest is added around what is drawn, which stays where it is on the screen.
function body(pieces, middle) {
  const reach = history.state?.whole ? Infinity : REACH;
  const drawn = (chosen) => put(new DocumentFragment(), pieces.filter(chosen).map((piece) => piece.draw()));
  const [isBefore, isAfter] = [({ end }) => end < middle - reach, ({ start }) => start > middle + reach];
  const [above, below] = [isBefore, isAfter].map((isFar) =>
    pieces.some(isFar) && h("button", { class: "whole", onclick: showAll }, "Show the whole document"));
  function showAll({ currentTarget: pressed }) {
    const near = pressed === above ? above.nextElementSibling : below.previousElementSibling;
    const { top } = near.getBoundingClientRect();
    if (above) above.replaceWith(drawn(isBefore));
    if (below) below.replaceWith(drawn(isAfter));
    scrollBy(0, near.getBoundingClientRect().top - top);
    near.tabIndex = -1;
    near.focus({ preventScroll: true });
    remember({ whole: true });
  }
  return h("div", { class: "text" }, above, drawn((piece) => !isBefore(piece) && !isAfter(piece)), below);
}

// Not the name, folder and type of its file, which stand elsewhere.
function fieldsOf({ fields, source, member }) {
  const isOfFile = (name, value) => ["name", "folder", "type"].includes(name) &&
    `${source}/${member}`.toLowerCase().includes(value.toLowerCase());
  const rows = Object.entries(fields).filter(([name, value]) => !isOfFile(name, value)).map(([name, value]) => {
    const href = name === "doi" ? `https://doi.org/${encodeURIComponent(value)}` : /^https?:\/\/\S+$/i.test(value) && value;
    return [h("dt", {}, name), h("dd", {}, href ? h("a", { href, target: "_blank", rel: "noreferrer" }, value) : value)];
  });
  return rows.length > 0 && h("dl", {}, rows);
}

function outline({ outline: all }, given, middle) {
  const headings = all.filter(({ kind }) => kind === "heading");
  let entries = headings.length > 1 ? headings : all; // a page of defined terms has little else
  for (let depth = 5; entries.length > MAX_OUTLINE && depth > 0; depth--)
    entries = entries.filter(({ section }) => section.length <= depth);
  const here = entries.findLast(({ start }) => start <= middle)?.start;
  const entry = ({ name, section, start }) => h("li", { "data-level": Math.min(section.length - 1, 4) },
    h("a", { href: address("show", { ...given, at: start }), "aria-current": start === here && "location" }, name));
  return entries.length > 1 && h("details", { class: "outline", open: matchMedia("(min-width: 82rem)").matches },
    h("summary", {}, "Outline"),
    h("nav", { "aria-label": "Outline" }, h("ol", {}, entries.slice(0, MAX_OUTLINE).map(entry))));
}

async function openOriginal({ docno, member }, page) {
  const { url, name, kind } = await get("original", { docno });
  if (kind === "file") {
    save(url, name);
    const why = /\.pdf$/i.test(name) && " It is not shown here, as it may hold scripts.";
    return notice(`${name} is among your downloads.`, why);
  }
  const isItself = !member || member.endsWith(name); // not the PDF that it is attached to
  const href = kind === "pdf" && page && isItself ? `${url}#page=${page}` : url;
  const link = h("a", { href, target: "_blank", rel: "noopener" }, "Open it in a new tab.");
  if (navigator.userActivation?.isActive === false) return notice("It is ready. ", link); // too late for a pop-up
  link.click();
  return null;
}
