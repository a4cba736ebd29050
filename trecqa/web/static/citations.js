// Where a passage is from, and the ways into its document.

import { address } from "./api.js";
import { h, marked } from "./dom.js";

const SLIDES = /\.(pp[st][xm]?|f?odp)$/i;

export const titleOf = (cited) => cited.title || cited.docno;

// As in "Tariffs › Children › Day pass". A title that is also the top heading stands once.
export function trailOf(cited) {
  const repeated = cited.section.length > 0 && cited.title.startsWith(cited.section[0]);
  return [titleOf(cited), ...cited.section.slice(+repeated)].join(" › ");
}

export const quotation = ({ text, highlights }) =>
  h("p", { class: text.includes("\n") ? "passage lines" : "passage" }, marked(text, highlights));

export const opener = ({ docno, start, end, topic }, ...label) =>
  h("a", { class: "open", href: address("show", { docno, start, end, topic }) }, label);

export const moreLike = ({ docno }) => h("a", { href: address("similar", { docno }) }, "More like this");

export function citation(cited, ...more) {
  const facts = [
    h("span", { title: cited.source }, cited.source.split(/[/\\]/).findLast(Boolean)),
    cited.member,
    !cited.source.endsWith(cited.docno) && cited.docno,
    cited.page ? `${SLIDES.test(cited.member || cited.source) ? "slide" : "page"} ${cited.page}` : cited.line && `line ${cited.line}`,
    cited.anchor && `#${cited.anchor}`,
    cited.date?.slice(0, 10),
    cited.changed && h("strong", {}, "changed on disk since it was indexed"),
    ...more,
  ];
  return h("p", { class: "facts" }, facts.filter(Boolean).map((fact) => h("span", {}, fact)));
}
