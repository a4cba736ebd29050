// The backlog: the best of all the documents that a topic has no judgement of, ranked again after each one.

import { get } from "./api.js";
import { cardsToJudge } from "./cards.js";
import { facts, h, notice, put } from "./dom.js";
import { listTopics } from "./judging.js";
import { recallPlot } from "./plot.js";
import { topicTabs } from "./tabs.js";

const WHOLE = 4000; // characters: a text no longer than this, such as an abstract, is on its card in full

export const backlog = ({ topic }) => [topicTabs("backlog", topic), unjudged(topic)];

async function unjudged(topic) {
  await listTopics();
  const [progress, stopping] = [h("div", { class: "topic progress" }), h("div", { class: "stop", "aria-live": "polite" })];
  const texts = new Map();
  async function inFull(delivery) {
    const { docno, digest } = delivery;
    if (!texts.has(digest)) texts.set(digest, await get("show", { docno, end: WHOLE }));
    const { text, length, title } = texts.get(digest);
    const snippet = (text.startsWith(`${title}\n`) ? text.slice(title.length) : text).trim();
    if (length > WHOLE || snippet === title) return length > WHOLE ? delivery : { ...delivery, snippet: "" };
    return { ...delivery, snippet, highlights: placesOf(delivery.terms, snippet) };
  }
  async function load() {
    const found = await get("backlog", { topic });
    put(progress, counts(found), recallPlot(found));
    put(stopping, found.stop && notice(found.advice));
    return Promise.all(found.deliveries.map(inFull));
  }
  const { list, message, undoButton, start } = cardsToJudge({ topic, load, live: true });
  await start();
  const heading = h("h1", { class: "wide" }, `Backlog of ${topic}`);
  return [h("div", { class: "row" }, heading, undoButton), progress, stopping, message, list];
}

function counts({ read, found, unread, remaining, stop, advice }) {
  const [all, relevant, left] = [read, found, unread].map((count) => count.toLocaleString("en"));
  return h("div", {},
    !stop && h("p", {}, advice),
    facts(`${all} read`, `${relevant} relevant`, `${left} unread`, stop && unread > 0 && `perhaps ${remaining} relevant left`));
}

// In code points, as the server gives highlights.
function placesOf(terms, text) {
  const points = (end) => Array.from(text.slice(0, end)).length;
  const wanted = new Set(terms.flatMap((term) => term.toLowerCase().split(" ")));
  return [...text.matchAll(/[\p{L}\p{N}]+/gu)].filter(([word]) => wanted.has(word.toLowerCase()))
    .map(({ 0: word, index }) => [points(index), points(index + word.length)]);
}
