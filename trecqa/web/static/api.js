// Calling the server, and addressing the page's own views.

// The token moves from the address to this port's own storage. A cookie would go to every port of the host.
const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", location.pathname + location.hash);
}

function query(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((item) => [name, item]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return text && `?${text}`;
}

export const address = (view, values = {}) => `#${view}${query(values)}`;

// With `keepalive`, a request goes on when the page is closed.
export function request(method, path, values = {}, keepalive = false) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(localStorage.getItem("token") ?? "")}` };
  if (method !== "POST") return fetch(path + query(values), { method, headers });
  headers["Content-Type"] = "application/json";
  return fetch(path, { method, headers, body: JSON.stringify(values), keepalive });
}

// The library's advice names commands. Where the page has a control for the same, it names that.
const ADVICE = {
  "`trecqa topic list` shows them": "Topics lists those that there are",
  "`trecqa topic remove` it": "press Remove on the old one",
  "`trecqa search` shows docnos": "it may have been removed",
  "use `trecqa sentences`": "choose Sentences above",
  "--literal": "“Exact text”",
};

export async function respond(method, operation, values, keepalive) {
  const response = await request(method, `/api/${operation}`, values, keepalive).catch(() => {
    throw new Error("The server does not answer. Is `trecqa serve` still running?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  const reworded = Object.entries(ADVICE).reduce((text, pair) => text.replace(...pair), error);
  throw new Error(reworded, { cause: response.status });
}

export const call = async (...given) => (await respond(...given)).json();
export const get = (operation, values) => call("GET", operation, values);
export const post = (operation, values) => call("POST", operation, values);

// Go to a view. Going to the present one draws it afresh, since the collection may have changed.
export function go(view, values) {
  const before = location.hash;
  location.hash = address(view, values);
  if (location.hash !== before) return;
  history.replaceState(null, "");
  dispatchEvent(new Event("hashchange"));
}

// Change the address of the view that is shown, without drawing it again.
export const readdress = (view, values) => history.replaceState(history.state, "", address(view, values));

// Keep something with this entry of the browser's history, for Back and reload.
export const remember = (values) => history.replaceState({ ...history.state, ...values }, "");
