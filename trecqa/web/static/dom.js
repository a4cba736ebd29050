// Building the page. Strings only ever become text nodes and attribute values, never markup.

export const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

// Replace an element's children. Lists are flattened, and what is false or missing is left out.
export function put(element, ...children) {
  const all = new DocumentFragment(); // a call cannot take a long document's parts as its arguments
  for (const child of children.flat(Infinity)) if (child) all.append(child);
  element.replaceChildren(all);
  return element;
}

export const facts = (...all) => h("p", { class: "facts" }, all.filter(Boolean).map((fact) => h("span", {}, fact)));
export const save = (href, name) => h("a", { href, download: name }).click();
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const notice = (...text) => h("p", { class: "notice", role: "status" }, text);
export const problem = (error) => h("p", { class: "notice problem", role: "alert" }, error.message);

// A button that a key, if one is given, also presses.
export const keyed = (key, label, onclick, more) =>
  h("button", { "aria-keyshortcuts": key, onclick, ...more }, label, key && h("kbd", { "aria-hidden": "true" }, key));

// The values of a form or an address. The names that may be repeated give lists.
export function valuesOf(pairs) {
  const lists = ["entities", "field", "value"].filter((name) => pairs.has(name));
  return Object.fromEntries([...pairs, ...lists.map((name) => [name, pairs.getAll(name)])]);
}

// A submit handler that is given the form's values.
export const submitted = (act) => (event) => {
  event.preventDefault();
  act(valuesOf(new FormData(event.target)));
};
