// The inbox, and judging.

import { address, get, go, post } from "./api.js";
import { citation, opener, titleOf } from "./citations.js";
import { counted, h, keyed, marked, notice, problem, put } from "./dom.js";

const SHOWN = 30; // more follow as these are judged
const judged = []; // for undo, also after a visit to another view
let sending = Promise.resolve();

// Judgements go out one at a time, so that an undo cannot overtake what it undoes.
function judge({ topic, docno, digest }, relevant) {
  const sent = sending.then(() => post("judge", { topic, docno, relevant, digest }));
  sending = sent.catch(() => {});
  return sent;
}

// The second click of a double click would land on the next card.
const yesOrNo = (decide, keys) => [
  keyed(keys && "y", "Yes", (event) => event.detail < 2 && decide(true)),
  keyed(keys && "n", "No", (event) => event.detail < 2 && decide(false)),
];
const verdict = (relevant) => (relevant ? "Relevant" : "Not relevant");
const waitingFor = async (topic) => (await sending.then(() => get("inbox", { topic }))).deliveries;

export const inbox = ({ topic }) => [waitingFor(topic).then((deliveries) => tray(topic, deliveries))];

export function deliveryParts(delivery) {
  return [
    h("h2", {}, opener(delivery, titleOf(delivery)), h("small", {}, delivery.topic)),
    h("p", { class: "passage" }, marked(delivery.snippet, delivery.highlights)),
    citation(delivery),
  ];
}

function tray(topic, waiting) {
  const list = h("ol", { class: "cards framed" });
  const heading = h("h1", { class: "wide" });
  const message = h("div", { class: "message", "aria-live": "polite" });
  const [undoButton, checkButton] = [keyed("u", "Undo", undo), keyed("c", "Check for new", check)];
  const empty = h("p", { class: "hints" }, "Documents that are indexed after a topic is added arrive here. ",
    "Each yes or no teaches the topic. ", h("a", { href: "#topics" }, "See the topics."));

  const copy = ({ topic }, folded) => h("p", { class: "facts" },
    h("span", {}, "Also covers ", h("a", { href: address("show", { docno: folded.docno, topic }) }, titleOf(folded))),
    folded.title && h("span", {}, folded.docno),
    h("button", { class: "link", onclick: () => split(topic, folded) }, "Split off"));

  const card = (delivery) => h("li", {}, deliveryParts(delivery),
    delivery.folded.map((folded) => copy(delivery, folded)), h("div", { class: "row" },
    h("span", { class: "wide" }, `It ${delivery.reason}.`), yesOrNo((relevant) => decide(delivery, relevant), true)));

  function draw(focused) {
    put(list, waiting.slice(0, SHOWN).map(card));
    put(heading, `${waiting.length || "Nothing"} to judge`, topic && ` in ${topic}`);
    empty.hidden = waiting.length > 0;
    undoButton.disabled = !judged.length;
    list.children[Math.min(focused, list.children.length - 1)]?.querySelector("a").focus();
  }

  // The card goes at once, and comes back if the judgement could not be saved.
  function decide(delivery, relevant) {
    const place = waiting.indexOf(delivery);
    waiting.splice(place, 1);
    judged.push(delivery);
    draw(place);
    const saved = () => put(message, `${verdict(relevant)} to ${delivery.topic}: ${titleOf(delivery)}`);
    judge(delivery, relevant).then(saved, (error) => {
      if (judged.includes(delivery)) restore(delivery);
      put(message, problem(error));
    });
  }

  function restore(delivery) {
    judged.splice(judged.indexOf(delivery), 1);
    waiting.unshift(delivery);
    draw(0);
  }

  function undo() {
    const delivery = judged.at(-1);
    restore(delivery);
    judge(delivery, null).then(() => `Taken back: ${titleOf(delivery)}`, problem).then((said) => put(message, said));
  }

  async function split(from, folded) {
    try {
      await post("split", { topic: from, docno: folded.docno });
      waiting = await waitingFor(topic);
      draw(Math.max(waiting.findIndex((each) => each.topic === from && each.docno === folded.docno), 0));
      put(message, `Split off: ${titleOf(folded)}`);
    } catch (error) {
      put(message, problem(error));
    }
  }

  async function check() {
    checkButton.disabled = true;
    put(message, "Filtering what is new…");
    try {
      const { documents, delivered } = await post("filter");
      const count = delivered[topic] ?? Object.values(delivered).reduce((sum, each) => sum + each, 0);
      waiting = await waitingFor(topic);
      draw(0);
      const report = `${counted(documents, "new document")}, ${count} delivered.`;
      put(message, documents ? report : "Nothing new has been indexed.");
    } catch (error) {
      put(message, problem(error));
    }
    checkButton.disabled = false;
  }

  draw(0);
  list.querySelector("a")?.setAttribute("data-focus", "");
  const all = topic && h("button", { onclick: () => go("inbox") }, "All topics");
  return [h("div", { class: "row" }, heading, all, undoButton, checkButton), message, list, empty];
}

// Under a document: a judgement for any topic, delivered or not. It has keys, and stays in sight, only when
// the document was opened from a topic, so that a stray key judges nothing.
export function judgeControls({ docno, digest }, chosen) {
  const place = h("div", { class: chosen && "pinned" });
  function draw({ topics }) {
    const option = ({ name }) => h("option", { value: name, selected: name === chosen }, name);
    const choice = h("select", {}, topics.map(option));
    const outcome = h("div", { "aria-live": "polite" });
    async function decide(relevant, topic = choice.value) {
      const undo = relevant !== null && keyed(chosen && "u", "Undo", () => decide(null, topic));
      const saved = () => notice(relevant === null ? "Taken back." : `${verdict(relevant)} to ${topic}. `, undo);
      put(outcome, await judge({ topic, docno, digest }, relevant).then(saved, problem));
    }
    const question = h("label", {}, "Relevant to ", choice);
    return topics.length > 0 && [outcome, h("div", { class: "row" }, question, yesOrNo(decide, chosen))];
  }
  get("topics").then(draw, problem).then((parts) => put(place, parts));
  return place;
}
