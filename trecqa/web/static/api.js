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

export function request(method, path, values = {}) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(localStorage.getItem("token") ?? "")}` };
  if (method !== "POST") return fetch(path + query(values), { method, headers });
  headers["Content-Type"] = "application/json";
  return fetch(path, { method, headers, body: JSON.stringify(values) });
}

export async function call(method, operation, values) {
  const response = await request(method, `/api/${operation}`, values).catch(() => {
    throw new Error("The server does not answer. Is `trecqa serve` still running?");
  });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(error, { cause: response.status });
}

export const get = (operation, values) => call("GET", operation, values);
export const post = (operation, values) => call("POST", operation, values);

// Go to a view. Going to the present one draws it again, since the collection may have changed.
export function go(view, values) {
  const before = location.hash;
  location.hash = address(view, values);
  if (location.hash === before) dispatchEvent(new Event("hashchange"));
}
