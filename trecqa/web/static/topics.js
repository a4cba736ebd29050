// The topics: how each is doing, adding one and removing one.

import { address, call, get, post, readdress } from "./api.js";
import { cardsToJudge } from "./cards.js";
import { linkTo } from "./citations.js";
import { counted, facts, h, notice, percent, problem, put, submitted } from "./dom.js";
import { listTopics } from "./judging.js";
import { precisionPlot } from "./plot.js";

const PREVIEW = 5;

export function topics({ example }) {
  const [listing, examples] = [h("div", {}), h("div", {})];
  const outcome = h("div", {});
  const refresh = async () => {
    const topics = await listTopics();
    const lead = "A topic ranks the documents that are there already, and delivers new ones to the inbox.";
    const cards = h("ol", { class: "cards framed" }, topics.map((topic) => card(topic, remove)));
    return put(listing, topics.length ? cards : h("p", { class: "hints" }, lead));
  };

  function dropExample() {
    example = null;
    put(examples);
    if (form.isConnected) readdress("topics");
  }

  async function add({ name, words }) {
    const button = form.querySelector("button");
    button.disabled = true;
    put(outcome, notice("Learning the topic…"));
    try {
      const { topic, notes } = await post("topics", { name, words, examples: example ? [example] : [] });
      form.reset();
      dropExample();
      await refresh();
      put(outcome, notes.map((note) => notice(note)), await preview(topic.name, refresh));
    } catch (error) {
      put(outcome, problem(error));
    }
    button.disabled = false;
  }

  async function remove({ name, yes, no }) {
    if (!confirm(`Remove the topic ${name} and its ${counted(yes + no, "judgement")}? This cannot be undone.`)) return;
    const removed = () => notice(`Removed ${name}.`);
    put(outcome, await call("DELETE", "topics", { topic: name }).then(refresh).then(removed, problem));
  }

  const input = (name, label, more) =>
    h("input", { name, placeholder: label, "aria-label": label, autocomplete: "off", ...more });
  const form = h("form", { class: "box", onsubmit: submitted(add) },
    input("name", "Name", { required: true, class: "short", "data-focus": Boolean(example) }),
    input("words", "A few words on what you care about"),
    h("button", { class: "primary" }, "Add topic"));
  const dismiss = h("button", { class: "link", onclick: dropExample }, "Dismiss the example");
  if (example) {
    get("show", { docno: example, end: 0 })
      .then((found) => notice("With ", linkTo(found), " as its example; words are optional. "), problem)
      .then((said) => example && put(examples, said).firstChild.append(" ", dismiss));
  }
  return [h("h1", { class: "unseen" }, "Topics"), form, examples, outcome, refresh()];
}

// The first of a new topic's backlog, to be judged on the spot.
async function preview(topic, changed) {
  const load = async () => (await Promise.all([get("backlog", { topic, k: PREVIEW }), changed()]))[0].deliveries;
  const { list, message, undoButton, start } = cardsToJudge({ topic, load, live: true });
  await start();
  const whole = h("a", { href: address("backlog", { topic }) }, "its backlog");
  if (!list.children.length) return notice(`Added ${topic}. New documents that it wants will come to the inbox.`);
  return [
    notice(`Added ${topic}. These are the best of the documents so far. Judge them here, or go through `, whole, "."),
    h("div", { class: "row" }, h("div", { class: "wide" }, message), undoButton),
    list,
  ];
}

function card(topic, remove) {
  const picture = h("figure", {});
  if (topic.precision !== null) {
    get("progress", { topic: topic.name })
      .then(({ steps }) => precisionPlot(steps), problem)
      .then((drawn) => put(picture, drawn));
  }
  const to = (view, label) => h("a", { href: address(view, { topic: topic.name }) }, label);
  const watched = [...topic.sources, topic.filters].filter(Boolean);
  return h("li", { class: "topic" },
    h("div", {},
      h("h2", {}, to(topic.waiting ? "inbox" : "backlog", topic.name)),
      topic.words && h("p", { class: "passage" }, topic.words),
      topic.terms.length > 0 && facts(`Strongest terms: ${topic.terms.join(", ")}`),
      watched.length > 0 && facts(`Watches ${watched.join(", ")}`),
      facts(
        to("inbox", `${topic.waiting} to judge`),
        to("backlog", "Backlog"),
        to("judgements", `${topic.yes} yes, ${topic.no} no`),
        `${topic.delivered} delivered`,
        topic.precision !== null && `precision ${percent(topic.precision)}`,
        h("button", { class: "link", "aria-label": `Remove ${topic.name}`, onclick: () => remove(topic) }, "Remove"))),
    picture);
}
