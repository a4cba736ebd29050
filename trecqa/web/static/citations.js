// Where a passage is from, and the ways into its document.

import { address } from "./api.js";
import { facts, h } from "./dom.js";
import { marked } from "./marks.js";

const SLIDES = /\.(pp[st][xm]?|f?odp)$/i;

export const titleOf = (cited) => cited.title || cited.docno;

// As in "Tariffs › Children › Day pass". A title that is also the top heading stands once.
export function trailOf(cited) {
  const repeated = cited.section.length > 0 && cited.title.startsWith(cited.section[0]);
  return [titleOf(cited), ...cited.section.slice(repeated ? 1 : 0)].join(" › ");
}

export const quotation = ({ text, highlights }) =>
  h("p", { class: text.includes("\n") ? "passage lines" : "passage" }, marked(text, highlights));

// Of a passage's letters and digits. An address has it, to tell whether its offsets still hold that passage.
export function checksum(text) {
  const add = (sum, character) => (Math.imul(sum, 31) + character.codePointAt(0)) >>> 0;
  return (text.match(/[\p{L}\p{N}]/gu) ?? []).reduce(add, 0).toString(36);
}

// A link into a document. `marks` say what else to mark there: an `answer`, or the words of a query `q`.
export function opener(cited, label, marks) {
  const { docno, start, end, page, topic } = cited;
  const check = end ? checksum(cited.window ?? cited.snippet ?? cited.raw ?? cited.match) : null;
  return h("a", { class: "open", href: address("show", { docno, start, end, check, page, topic, ...marks }) }, label);
}

export const linkTo = ({ docno, title, topic }) => h("a", { href: address("show", { docno, topic }) }, title || docno);

export const moreLike = ({ docno }) => h("a", { href: address("similar", { docno }) }, "More like this");

export function citation(cited, ...more) {
  return facts(
    h("span", { title: cited.source }, cited.source.split(/[/\\]/).findLast(Boolean)),
    cited.member,
    !cited.source.endsWith(cited.docno) && cited.docno,
    cited.page ? `${SLIDES.test(cited.member || cited.source) ? "slide" : "page"} ${cited.page}`
      : cited.line && `line ${cited.line}`,
    cited.anchor && `#${cited.anchor}`,
    cited.date?.slice(0, 10),
    cited.changed && h("strong", {}, "changed on disk since it was indexed"),
    ...more);
}
