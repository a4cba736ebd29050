// The views that find things. A view takes its address's values, and gives its parts; a part may be a promise.

import { get } from "./api.js";
import { citation, linkTo, moreLike, opener, quotation, trailOf } from "./citations.js";
import { counted, facts, h, notice, percent, put } from "./dom.js";
import { hits } from "./hits.js";
import { narrowed, queryForm } from "./narrowing.js";

function hints(lead, examples = {}) {
  const rows = Object.entries(examples)
    .map(([code, meaning]) => [h("dt", {}, h("code", {}, code)), h("dd", {}, meaning)]);
  return h("div", { class: "hints" }, h("p", {}, lead), rows.length > 0 && h("dl", {}, rows));
}

export function ask(given) {
  const lead = "Ask for a fact, how to do something, or why. Each answer is quoted from your documents, with its place.";
  const form = queryForm("ask", given, "Ask a question", "Ask");
  return [form, given.q ? get("ask", narrowed(given)).then(answers) : hints(lead)];
}

function answers({ confident, answers, shown, doubt, suggestion, notes }) {
  const card = (answer, rank) => {
    const isFact = confident && answer.form === "span";
    return h("li", { class: confident && rank === 0 && "best" },
      h("h2", {}, opener(answer, isFact ? answer.answer : trailOf(answer), isFact && { answer: answer.answer }),
        h("small", { title: "The chance that this answer is right" }, percent(answer.confidence))),
      quotation(answer.excerpt),
      isFact && (answer.title || answer.section.length > 0) && facts(trailOf(answer)),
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
  const form = queryForm("search", given, "Search the documents", "Search");
  return [form, narrowed(given).q ? hits("search", given) : help];
}

export function sentences(given) {
  const form = queryForm("sentences", given, "Search the sentences", "Search");
  if (narrowed(given).q || given.entities) {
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
  const heading = (document) => h("h1", {}, "More like ", linkTo(document));
  return [get("show", { docno: given.docno, end: 0 }).then(heading, () => null), hits("similar", given)];
}
