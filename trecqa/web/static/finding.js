// The views that find things. A view takes its address's values, and gives its parts; a part may be a promise.

import { address, get, go } from "./api.js";
import { citation, moreLike, opener, quotation, titleOf, trailOf } from "./citations.js";
import { counted, h, marked, notice, percent, put, submitted } from "./dom.js";

const PAGE = 10;
const MAX_HITS = 1000;
const ENTITY_TYPES = {
  PERSON: "a person", ORG: "an organisation", GPE: "a country or city", LOC: "another place", FAC: "a structure",
  NORP: "a nation or group", EVENT: "an event", PRODUCT: "a product", WORK_OF_ART: "a work", DATE: "a date",
  TIME: "a time", MONEY: "money", QUANTITY: "a quantity", PERCENT: "a percentage", CARDINAL: "a number",
};

function box(view, q, label, action, ...controls) {
  const input = { name: "q", type: "search", value: q, placeholder: label, "aria-label": label };
  return h("form", { class: "box", role: "search", onsubmit: submitted((values) => go(view, values)) },
    h("input", { ...input, autocomplete: "off", "data-focus": !q }),
    controls,
    h("button", { class: "primary" }, action));
}

function hints(lead, examples = {}) {
  const rows = Object.entries(examples)
    .map(([code, meaning]) => [h("dt", {}, h("code", {}, code)), h("dd", {}, meaning)]);
  return h("div", { class: "hints" }, h("p", {}, lead), h("dl", {}, rows));
}

export function ask({ q }) {
  const lead = "Ask for a fact, how to do something, or why. Each answer is quoted from your documents, with its place.";
  return [box("ask", q, "Ask a question", "Ask"), q ? get("ask", { q }).then(answers) : hints(lead)];
}

function answers({ confident, answers, shown, doubt, suggestion, notes }) {
  const card = (answer, rank) => {
    const pinpointed = confident && answer.form === "span";
    return h("li", { class: confident && rank === 0 && "best" },
      h("h2", {}, opener(answer, pinpointed ? answer.answer : trailOf(answer)),
        h("small", { title: "The chance that this answer is right" }, percent(answer.confidence))),
      quotation(answer.excerpt),
      pinpointed && (answer.title || answer.section.length > 0) && h("p", { class: "facts" }, trailOf(answer)),
      citation(answer, moreLike(answer)));
  };
  const cards = answers.map(card);
  const folded = cards.splice(shown);
  return [
    notes.map((note) => notice(note)),
    suggestion && notice(`Answering: ${suggestion}`),
    !confident && notice(`No confident answer. ${doubt}`, shown > 0 && " These are only the closest passages."),
    h("ol", { class: "cards" }, cards),
    folded.length > 0 && h("details", {},
      h("summary", {}, `${counted(folded.length, "more passage")} near 0%`),
      h("ol", { class: "cards", start: shown + 1 }, folded)),
  ];
}

export function search(given) {
  const help = hints("Plain words rank documents by any of them. You can also write:", {
    '"suspension bridge"': "a phrase",
    '"steel cable"~5': "words near each other",
    "dam AND NOT river": "AND, OR, NOT and brackets",
    "engin* colour~": "a prefix, a near spelling",
    "title:dam author:smith date:[1990 TO 1995]": "titles, fields and dates",
  });
  return [box("search", given.q, "Search the documents", "Search"), given.q ? hits("search", given) : help];
}

export function sentences(given) {
  const { q, entities } = given;
  const types = entities ? { ...ENTITY_TYPES, [entities]: ENTITY_TYPES[entities] ?? entities } : ENTITY_TYPES;
  const choice = h("select", { name: "entities", "aria-label": "Required entity" },
    h("option", { value: "" }, "naming anything"),
    Object.entries(types)
      .map(([value, name]) => h("option", { value, selected: value === entities }, `naming ${name}`)));
  const form = box("sentences", q, "Search the sentences", "Search", choice);
  if (q || entities) {
    const found = hits("sentences", given);
    return [form, taggingProgress(found), found];
  }
  return [form, hints("Search sentence by sentence, with names, dates and amounts labelled. You can also write:", {
    'entities:"PERSON/Marie Curie"': "an entity, by type and name",
    "tagged:lead/VERB": "a word as one part of speech",
    'tagged:"ADJ NOUN"': "a sequence of parts of speech",
  })];
}

// While a slow query runs on a collection that is not fully tagged, say how far tagging is.
function taggingProgress(running) {
  const place = h("div", {});
  const show = ({ tagged, sentences }) => put(place, tagged < sentences && notice(
    "A query without words has to finish tagging the collection first, once. ",
    `${tagged.toLocaleString("en")} of ${counted(sentences, "sentence")} are tagged.`,
    h("progress", { value: tagged, max: sentences })));
  const timer = setInterval(() => place.isConnected && get("status").then(show, stop), 700);
  function stop() {
    clearInterval(timer);
    place.remove();
  }
  running.then(stop, stop);
  return place;
}

export function similar(given) {
  const heading = (document) => h("h1", {}, "More like ", opener(document, titleOf(document)));
  return [get("show", { docno: given.docno }).then(heading, () => null), hits("similar", given)];
}

// Ranked hits. The top ones do not change with k, so a longer list only adds to the end.
async function hits(view, given) {
  const list = h("ol", { class: "cards" });
  const onclick = () => extend().then(([next]) => next?.querySelector("a").focus(), () => go(view, given));
  const more = h("button", { onclick }, "More");
  let suggestion, notes;
  async function extend() {
    const k = Math.min(Math.max(PAGE, 2 * list.children.length), MAX_HITS);
    const found = await get(view, { ...given, k });
    const added = found.hits.slice(list.children.length).map(card);
    list.append(...added);
    more.hidden = found.hits.length < k || k === MAX_HITS;
    ({ suggestion, notes } = found);
    return added;
  }
  const card = (hit) => h("li", {},
    h("h2", {}, opener(hit, trailOf(hit)), view === "similar" && h("small", { title: "Likeness" }, percent(hit.score))),
    hit.excerpt ? quotation(hit.excerpt) : h("p", { class: "passage" }, marked(hit.raw, hit.highlights, hit.entities)),
    citation(hit, hit.by_meaning && "by meaning alone", moreLike(hit)));
  const first = await extend();
  const respelt = suggestion && h("a", { href: address(view, { ...given, q: suggestion }) }, suggestion);
  const said = [...notes, !first.length && "Nothing matches.", respelt && ["Did you mean ", respelt, "?"]];
  return [said.filter(Boolean).map((text) => notice(text)), list, more];
}
