// Draws the view that the address names, so that Back, reload and bookmarks work, and handles the keys.

import { address, get } from "./api.js";
import { counted, h, problem, put } from "./dom.js";
import { ask, search, sentences, similar } from "./finding.js";
import { inbox } from "./inbox.js";
import { show } from "./reading.js";
import { topics } from "./topics.js";

const VIEWS = new Map(Object.entries({ ask, search, sentences, similar, show, inbox, topics }));
const SHARE_A_QUERY = ["ask", "search", "sentences"];
const main = document.querySelector("main");
let cameFrom;

function draw(event) {
  cameFrom = event?.oldURL;
  const [, named, query] = location.hash.match(/^#?([^?]*)(.*)/);
  const view = VIEWS.has(named) ? named : "ask";
  const given = Object.fromEntries(new URLSearchParams(query));
  for (const tab of document.querySelectorAll("nav a")) {
    const name = tab.hash.match(/\w+/)[0];
    tab.ariaCurrent = name === view ? "page" : null;
    if (SHARE_A_QUERY.includes(name)) tab.href = address(name, { q: given.q });
  }
  document.title = `${given.q ?? given.docno ?? view[0].toUpperCase() + view.slice(1)} · trecqa`;
  put(main, VIEWS.get(view)(given).map((part) => (part instanceof Promise ? awaited(part) : part)));
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  focusIn(main);
}

// A place that fills when its content comes. If the view has changed by then, nobody sees it.
function awaited(content) {
  const place = h("div", { "aria-busy": "true" });
  content.catch(problem).then((parts) => {
    put(place, parts).removeAttribute("aria-busy");
    if (document.activeElement === main) focusIn(place);
  });
  return place;
}

// Coming back from a document, go on from the result that led to it.
function focusIn(part) {
  const opened = [...part.querySelectorAll(".cards .open")].find((link) => link.href === cameFrom);
  const target = opened ?? part.querySelector("[data-focus]");
  target?.focus({ preventScroll: true });
  if (opened || target?.matches("mark")) target.scrollIntoView({ block: "center" });
}

function move(step) {
  const cards = [...main.querySelectorAll(".cards > li")];
  const card = cards[cards.findIndex((card) => card.contains(document.activeElement)) + step];
  card?.querySelector("a").focus({ preventScroll: true });
  card?.scrollIntoView({ block: "nearest" });
}

// A button's `aria-keyshortcuts` is its key. On a card, only the card that has the focus listens.
function press(key) {
  const buttons = [...main.querySelectorAll("button[aria-keyshortcuts]")];
  const listens = (button) => (button.closest("li") ?? document).contains(document.activeElement);
  buttons.find((button) => button.ariaKeyShortcuts === key && listens(button))?.click();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input, select")) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    main.focus({ preventScroll: true });
  } else if (event.key === "/") {
    event.preventDefault();
    const input = main.querySelector("input");
    if (!input) location.hash = "ask";
    input?.focus();
    input?.select();
  } else if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  else if (!event.repeat) press(event.key); // a key held down must not judge a whole inbox
});

async function showHoldings() {
  const { path, documents } = await get("status");
  const name = h("span", { title: path }, path.split(/[/\\]/).at(-1));
  put(document.querySelector("#holdings"), `${counted(documents, "document")} in `, name);
}

addEventListener("hashchange", draw);
addEventListener("focus", () => showHoldings().catch(() => {})); // the next request says what is wrong
draw();
showHoldings().catch((error) => error.cause === 401 && put(main, problem(error)));
