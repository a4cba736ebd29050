// The OpenAPI description as a page, with a form to try each operation.

import { request } from "./api.js";
import { h, problem, put } from "./dom.js";

const SCALARS = {
  integer: { pattern: /^-?(0|[1-9]\d*)$/, said: "a whole number" },
  number: { pattern: /^-?(0|[1-9]\d*)(\.\d+)?$/, said: "a number, such as 0.5" },
  boolean: { pattern: /^(true|false)$/, said: "true or false" },
  null: { pattern: /^null$/, said: "null" },
};

const spec = await (await request("GET", "/openapi.json")).json();
const resolved = (schema) => (schema.$ref ? spec.components.schemas[schema.$ref.split("/").at(-1)] : schema);
const jsonSchema = (body) => resolved(body.content["application/json"].schema);
const listing = (text) => h("pre", { tabindex: 0 }, text);

// A type, in about the notation of TypeScript.
function shape(reference, indent = "") {
  const schema = resolved(reference);
  const of = (inner) => shape(inner, indent);
  if (schema.anyOf) return schema.anyOf.map(of).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.prefixItems) return `[${schema.prefixItems.map(of).join(", ")}]`;
  if (schema.items) return `${of(schema.items)}[]`;
  if (!schema.properties) return schema.type ?? "any";
  const lines = Object.entries(schema.properties)
    .map(([name, inner]) => `${indent}  ${name}: ${shape(inner, `${indent}  `)}\n`);
  return `{\n${lines.join("")}${indent}}`;
}

function parametersOf({ parameters = [], requestBody }) {
  if (!requestBody) return parameters;
  const { properties, required = [] } = jsonSchema(requestBody);
  return Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
}

// A field's text as a value of its type.
function typed(name, text, schema) {
  const type = shape(schema);
  if (type.endsWith("[]")) return text.split(",").map((item) => item.trim());
  if (/string|"/.test(type)) return text;
  const kinds = type.split(" | ").map((each) => SCALARS[each]);
  if (kinds.some(({ pattern }) => pattern.test(text.trim()))) return JSON.parse(text);
  throw new Error(`The field ${name} takes ${kinds.map(({ said }) => said).join(", or ")}; “${text}” is not that.`);
}

function field({ name, schema, required }) {
  const placeholder = schema.type === "array" ? "one, another" : schema.default;
  return h("label", {},
    h("span", {}, h("code", {}, name), h("small", {}, shape(schema), required && ", required")),
    h("input", { name, required, placeholder, autocomplete: "off" }),
    h("small", {}, schema.description));
}

function section(path, method, operation) {
  const parameters = parametersOf(operation);
  const output = h("div", { "aria-live": "polite" });
  const { content = {} } = operation.responses[200];
  const returned = content["application/json"];
  let latest;
  async function send(texts) {
    if (method === "DELETE" && !confirm("This cannot be undone. Go on?")) return null;
    const values = parameters.filter(({ name }) => texts.get(name))
      .map(({ name, schema }) => [name, typed(name, texts.get(name), schema)]);
    const response = await request(method, path, Object.fromEntries(values));
    const isJson = response.headers.get("Content-Type").includes("application/json");
    const body = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
    return [h("h2", {}, `${response.status} ${response.url}`), listing(body)];
  }
  async function onsubmit(event) {
    event.preventDefault();
    const sent = (latest = send(new FormData(event.target)).catch(problem));
    const parts = await sent;
    if (sent === latest) put(output, parts);
  }
  return h("details", { class: "operation" },
    h("summary", {}, h("code", {}, `${method} ${path}`), h("small", {}, operation.description)),
    h("form", { class: "fields", onsubmit }, parameters.map(field), h("button", { class: "primary" }, "Send")),
    output,
    h("h2", {}, "Returns"),
    listing(returned ? shape(returned.schema) : Object.keys(content).join(" | ")));
}

const sections = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => section(path, method.toUpperCase(), operation)));
document.querySelector("main").append(h("p", { class: "hints" }, spec.info.description), ...sections);
