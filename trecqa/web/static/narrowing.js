// The form of a question or a query, with the controls that narrow it. All that it holds is in the address.

import { get, go } from "./api.js";
import { h, put, submitted } from "./dom.js";

const ENTITY_TYPES = {
  PERSON: "a person", ORG: "an organisation", GPE: "a country or city", LOC: "another place", FAC: "a structure",
  NORP: "a nation or group", LANGUAGE: "a language", EVENT: "an event", PRODUCT: "a product", WORK_OF_ART: "a work",
  LAW: "a law", DATE: "a date", TIME: "a time", MONEY: "money", QUANTITY: "a quantity", PERCENT: "a percentage",
  CARDINAL: "a number", ORDINAL: "a rank",
};
const AS_TYPED = /^(?:[<>]?=?[^\s"“”()[\]{}]+|[[{][^"[\]{}]*TO[^"[\]{}]*[\]}])$/; // one word, or a range

// The field and period controls, as filters in the query language.
export function filtersOf({ field = [], value = [], since, until }) {
  const period = `${since ?? ""} TO ${until ?? ""}`.trim();
  const pairs = [...field.map((name, index) => [name, value[index]]), ["date", period === "TO" ? "" : `[${period}]`]];
  const written = (text) => (AS_TYPED.test(text) ? text : `"${text.replace(/["“”]/g, " ").trim()}"`);
  return pairs.filter(([, text]) => text?.trim())
    .map(([name, text]) => `${name.replace(/[^\p{L}\p{N}]+/gu, "_")}:${written(text.trim())}`);
}

// What the API is asked. The filters come first, where no open quote or bracket can take them in.
export const narrowed = (given) =>
  ({ q: [...filtersOf(given), given.q ?? ""].join(" ").trim(), sources: given.source?.trim() });

export function queryForm(view, given, label, action) {
  function send({ field, value, ...others }) {
    const filled = (_, index) => field[index] && value[index].trim();
    go(view, { ...others, field: field.filter(filled), value: value.filter(filled) });
  }
  const isNarrowed = filtersOf(given).length > 0 || Boolean(given.source);
  const input = { name: "q", type: "search", value: given.q, placeholder: label, "aria-label": label };
  return h("form", { role: "search", onsubmit: submitted(send) },
    h("h1", { class: "unseen" }, label),
    h("div", { class: "box" },
      h("input", { ...input, autocomplete: "off", "data-focus": !(given.q || isNarrowed || given.entities) }),
      h("button", { class: "primary" }, action)),
    h("div", { class: "options" },
      view !== "ask" && tick("literal", "true", "Exact text", given.literal === "true"),
      view === "sentences" && [tick("concordance", "true", "Concordance", given.concordance === "true"), entities(given)],
      h("details", { open: isNarrowed }, h("summary", {}, "Narrow by field, source or period"), controls(given))));
}

const tick = (name, value, label, checked) => h("label", {}, h("input", { type: "checkbox", name, value, checked }), label);

function entities({ entities: chosen = [] }) {
  const types = new Set([...Object.keys(ENTITY_TYPES), ...chosen]); // a vocabulary adds its own
  return h("details", { open: chosen.length > 0 }, h("summary", {}, "Require names, dates or amounts"),
    h("fieldset", {}, h("legend", {}, "Each sentence must name"),
      [...types].map((type) => tick("entities", type, ENTITY_TYPES[type] ?? type, chosen.includes(type)))));
}

// There is a row for each field that narrows, and one more.
function controls(given) {
  const { field = [], value = [] } = given;
  const text = (label, name, placeholder, more) =>
    h("label", {}, label, h("input", { name, value: given[name], placeholder, autocomplete: "off", ...more }));
  const rows = [...field, "title"].map((name) => [name, h("select", { name: "field" }, h("option", {}, name))]);
  const sources = h("datalist", { id: "sources" });
  get("status").then((status) => {
    put(sources, status.sources.map((path) => h("option", { value: path })));
    for (const [name, choice] of rows) {
      const others = [...new Set(["title", ...status.fields])].filter((other) => other !== name);
      choice.append(...others.map((other) => h("option", {}, other)));
    }
  }, () => {}); // the query says what is wrong
  return h("div", { class: "fields" },
    rows.map(([, choice], index) => h("div", { class: "pair" },
      h("label", {}, "Field", choice), text("Value", "value", "a word, >5", { value: value[index] }))),
    text("Source", "source", "a folder, a file or *.pdf", { list: "sources" }), sources,
    h("div", { class: "pair" }, text("From", "since", "1991"), text("To", "until", "1995-04-30")));
}
