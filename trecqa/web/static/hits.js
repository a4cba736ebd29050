// Ranked documents and sentences, as cards or as a concordance.

import { address, get, readdress } from "./api.js";
import { citation, linkTo, moreLike, opener, quotation, titleOf, trailOf } from "./citations.js";
import { counted, facts, h, notice, percent, problem, put } from "./dom.js";
import { marked } from "./marks.js";
import { filtersOf, narrowed } from "./narrowing.js";

const PAGE = 10;
const CONCORDANCE_PAGE = 50;
const MAX_HITS = 1000;

// The top hits do not change with k, so a longer list only adds to the end. The address has how long it is.
export async function hits(view, given) {
  const { docno, q, literal } = given;
  const sentenceOptions = view === "sentences" && { entities: given.entities, concordance: given.concordance };
  const asked = view === "similar" ? { docno } : { ...narrowed(given), literal, ...sentenceOptions };
  const aligned = asked.concordance === "true";
  const list = aligned ? h("tbody", {}) : h("ol", { class: "cards" });
  const [more, after] = [h("button", { onclick: extend }, "More"), h("div", {})];
  let k = Math.min(Math.max(parseInt(given.k) || 0, aligned ? CONCORDANCE_PAGE : PAGE), MAX_HITS);

  function add(found) {
    const all = aligned ? lines(found, { q, literal }) : found.hits.map((hit) => card(view, hit, { q, literal }));
    const added = all.slice(list.children.length);
    list.append(...added);
    const goesOn = view === "similar" ? found.hits.length === k : found.next_offset !== null;
    put(after, goesOn && (k < MAX_HITS ? more : facts("Only the best 1,000 are listed. Narrow the search to see others.")));
    return added;
  }

  async function extend() {
    try {
      const wanted = Math.min(2 * k, MAX_HITS);
      const found = await get(view, { ...asked, k: wanted });
      if (!list.isConnected) return;
      readdress(view, { ...given, k: (k = wanted) });
      add(found)[0]?.querySelector("a").focus();
    } catch (error) {
      put(after, problem(error), more);
    }
  }

  const found = await get(view, { ...asked, k });
  add(found);
  const words = found.suggestion && filtersOf(given)
    .reduce((text, filter) => text.replace(filter, ""), found.suggestion).trim();
  const respelt = words && h("a", { href: address(view, { ...given, q: words, k: null }) }, words);
  const said = [...found.notes, !found.hits.length && "Nothing matches.", respelt && ["Did you mean ", respelt, "?"]];
  const table = aligned && found.concordance.length > 0 && concordance(list);
  return [said.filter(Boolean).map((text) => notice(text)), total(view, found), aligned ? table : list, after];
}

function total(view, { total, total_is_exact: isExact, hits, meaning }) {
  if (total === null || !hits.length) return null;
  const count = counted(total, view === "search" ? "document" : "sentence");
  return h("p", { class: "total" }, `${isExact ? "" : "At most "}${count} ${total === 1 ? "matches" : "match"}`,
    meaning ? " by words. Others may be listed for their meaning." : ".");
}

const card = (view, hit, marks) => h("li", {},
  h("h2", {}, opener(hit, trailOf(hit), marks), view === "similar" && h("small", { title: "Likeness" }, percent(hit.score))),
  hit.excerpt ? quotation(hit.excerpt) : h("p", { class: "passage" }, marked(hit.raw, hit.highlights, hit.entities)),
  citation(hit, hit.by_meaning && "by meaning alone", moreLike(hit)),
  hit.copies.length > 0 && facts(...hit.copies.map((copy, index) => [!index && "The same text is in ", linkTo(copy)])));

function lines({ hits, concordance }, marks) {
  return concordance.map((line) => {
    const hit = hits.find(({ docno, start, end }) => docno === line.docno && start <= line.start && line.end <= end);
    return h("tr", {},
      h("td", {}, h("span", {}, `${line.left}\u200e`)), // the left-to-right mark keeps a last space in its place
      h("td", {}, h("mark", {}, line.match), line.right),
      h("td", {}, opener({ ...line, page: hit.page }, titleOf(hit), marks)));
  });
}

function concordance(body) {
  const names = ["Before", "Match and after", "Document"].map((name) => h("th", { scope: "col" }, name));
  return h("table", { class: "concordance", "aria-label": "Concordance" }, h("thead", {}, h("tr", {}, names)), body);
}
