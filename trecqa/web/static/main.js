// Draws the view that the address names, so that Back, reload and bookmarks work, and handles the keys.

import { address, get, remember } from "./api.js";
import { backlog } from "./backlog.js";
import { counted, h, problem, put, valuesOf } from "./dom.js";
import { ask, search, sentences, similar } from "./finding.js";
import { inbox } from "./inbox.js";
import { judgements } from "./judgements.js";
import { resume } from "./judging.js";
import { show } from "./reading.js";
import { topics } from "./topics.js";

const VIEWS = new Map(Object.entries({ ask, search, sentences, similar, show, inbox, topics, backlog, judgements }));
const SHARE_A_QUERY = ["ask", "search", "sentences"];
const UNDER_TOPICS = ["backlog", "judgements"];
const main = document.querySelector("main");
let drawn, scrolling;

async function draw() {
  const [, named, query] = location.hash.match(/^#?([^?]*)(.*)/);
  const view = VIEWS.has(named) ? named : "ask";
  const given = valuesOf(new URLSearchParams(query));
  const { q, field, value, source, since, until } = given;
  for (const tab of document.querySelectorAll("header nav a")) {
    const name = tab.hash.match(/\w+/)[0];
    tab.ariaCurrent = name === (UNDER_TOPICS.includes(view) ? "topics" : view) ? "page" : null;
    if (SHARE_A_QUERY.includes(name)) tab.href = address(name, !given.topic && { q, field, value, source, since, until });
  }
  document.title = `${given.docno ?? q ?? view[0].toUpperCase() + view.slice(1)} · trecqa`;
  const parts = (drawn = VIEWS.get(view)(given));
  const place = history.state ?? {};
  clearTimeout(scrolling);
  put(main, parts.map((part) => (part instanceof Promise ? awaited(part) : part)));
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  main.querySelector("[data-focus]")?.focus({ preventScroll: true });
  await Promise.allSettled(parts);
  if (parts === drawn && document.activeElement === main) returnTo(place);
}

// A place that fills when its content comes. If the view has changed by then, nobody sees it.
function awaited(content) {
  const place = h("div", { "aria-busy": "true" });
  const fill = (parts) => put(place, parts).removeAttribute("aria-busy");
  content.then(fill, (error) => fill(problem(error)));
  return place;
}

// After Back or a reload, go on from the link that was followed, as far down as the view was.
function returnTo({ link, scroll }) {
  const followed = [...main.querySelectorAll("a")].find((each) => each.href === link);
  const target = followed ?? main.querySelector("[data-focus]");
  followed?.closest("details:has(.cards)")?.setAttribute("open", "");
  target?.focus({ preventScroll: true });
  main.querySelector(".outline [aria-current]")?.scrollIntoView({ block: "nearest" });
  if (scroll !== undefined) scrollTo(0, scroll);
  else if (target?.closest("article")) target.scrollIntoView({ block: target.matches("mark") ? "center" : "start" });
  if (target?.closest(".framed")) target.scrollIntoView({ block: "nearest" }); // a key would judge its card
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
  const listens = (button) => (button.closest(".cards > li") ?? document).contains(document.activeElement);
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
    const input = main.querySelector(".box input");
    if (!input) location.hash = "ask";
    input?.focus();
    input?.select();
  } else if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
  else if (!event.repeat) press(event.key); // a key held down must not judge a whole inbox
});

async function showSize() {
  const { path, documents } = await get("status");
  const name = h("span", { title: path }, path.split(/[/\\]/).at(-1));
  put(document.querySelector("#size"), `${counted(documents, "document")} in `, name);
}

history.scrollRestoration = "manual"; // the browser would do it before the view has come
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  const here = location.href;
  scrolling = setTimeout(() => here === location.href && remember({ scroll: scrollY }), 150);
});
main.addEventListener("click", ({ target }) => {
  if (target.closest("a")) remember({ link: target.closest("a").href, scroll: scrollY });
});
addEventListener("hashchange", draw);
addEventListener("focus", () => showSize().catch(() => {})); // the next request says what is wrong
resume((error) => main.prepend(problem(error)));
draw();
showSize().catch((error) => error.cause === 401 && put(main, problem(error)));
