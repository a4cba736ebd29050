// The judgements that stand, to be changed: all of one topic's, and those of one document.

import { address, get, readdress } from "./api.js";
import { linkTo, titleOf } from "./citations.js";
import { counted, facts, h, keyed, notice, problem, put } from "./dom.js";
import { afterJudging, judge, lastChange, listTopics, said, undo, verdict, yesOrNo } from "./judging.js";
import { topicTabs } from "./tabs.js";

const PAGE = 50;
const KINDS = { "": "All", yes: "Relevant", no: "Not relevant" };

const current = async (values) => (await afterJudging(() => get("judgements", values))).judgements;

export const judgements = (given) => [topicTabs("judgements", given.topic), pastJudgements(given)];

// A row stays when its judgement is changed or taken back, so that nothing moves under the pointer.
async function pastJudgements(given) {
  const { topic, only = "" } = given;
  await listTopics();
  const all = await current({ topic });
  const chosen = all.filter(({ relevant }) => !only || relevant === (only === "yes"));
  const [list, heading] = [h("ol", { class: "cards judged" }), h("h1", { class: "wide" })];
  const message = h("div", { class: "message", "aria-live": "polite" });
  const undoButton = keyed("u", "Undo", () => apply(lastChange({ topic }), undo(lastChange({ topic }))));
  const onclick = () => readdress("judgements", { ...given, k: extend(list.children.length + PAGE) });
  const more = h("button", { onclick }, "More");

  function row(judgement) {
    function decide(relevant) {
      const isFinal = relevant === null && !judgement.present;
      if (relevant === judgement.relevant) return;
      if (isFinal && !confirm("Only this topic has its text. Drop it for good?")) return;
      apply(judgement, judge(judgement, judgement.relevant, relevant));
      press(element, (judgement.relevant = relevant));
    }
    const title = judgement.present ? linkTo(judgement) : [titleOf(judgement), h("small", {}, " (not in the collection)")];
    const element = h("li", { class: "row" },
      h("span", { class: "wide" }, title),
      yesOrNo(decide, true, judgement.relevant),
      h("button", { onclick: () => decide(null) }, "Take back"));
    return element;
  }

  async function apply({ docno, digest }, saving) {
    undoButton.disabled = !lastChange({ topic });
    put(message, await saving.then(said, problem));
    const now = await current({ topic }).catch(() => all);
    for (const [place, judgement] of chosen.entries()) {
      if (judgement.docno !== docno || judgement.digest !== digest) continue;
      judgement.relevant = now.find((each) => each.docno === docno && each.digest === digest)?.relevant ?? null;
      press(list.children[place], judgement.relevant);
    }
    count(now);
  }

  function count(now) {
    put(heading, `${counted(now.length, "judgement")} in ${topic}`);
    undoButton.disabled = !lastChange({ topic });
  }

  function extend(length) {
    list.append(...chosen.slice(list.children.length, length).map(row));
    more.hidden = length >= chosen.length;
    return length;
  }

  count(all);
  extend(Math.max(parseInt(given.k) || 0, PAGE));
  const kinds = Object.entries(KINDS).map(([kind, name]) =>
    (kind === only ? h("b", {}, name) : h("a", { href: address("judgements", { topic, only: kind }) }, name)));
  return [h("div", { class: "row" }, heading, undoButton), facts(...kinds), message, list, more];
}

function press(place, relevant) {
  const [yes, no] = place?.querySelectorAll("[aria-pressed]") ?? [];
  if (yes) [yes.ariaPressed, no.ariaPressed] = [relevant === true, relevant === false];
}

// Under a document: its judgements, and the controls for any topic. They have keys, and stay in sight, only when
// the document was opened from a topic, so that a stray key judges nothing.
export async function judgeControls({ docno, digest, title }, from) {
  const own = async () => (await current({ docno })).filter(({ present }) => present); // not of an earlier text
  let [topics, now] = await Promise.all([listTopics(), own()]);
  if (!topics.length) return null;
  const keys = topics.some(({ name }) => name === from);
  const options = topics.map(({ name }) => h("option", { value: name, selected: name === from }, name));
  const choice = h("select", { onchange: draw }, options);
  const [outcome, listed] = [h("div", { "aria-live": "polite" }), h("div", {})];
  const last = () => lastChange({ topic: choice.value, docno });
  const undoButton = keyed(keys && "u", "Undo", () => apply({ topic: choice.value, after: last().before }, undo(last())));
  const controls = h("div", { class: "row" },
    h("label", {}, "Relevant to ", choice), yesOrNo(decide, keys, null), undoButton);

  const verdictNow = () => now.find(({ topic }) => topic === choice.value)?.relevant ?? null;

  function decide(after) {
    const [topic, before] = [choice.value, verdictNow()];
    if (after !== before) apply({ topic, after }, judge({ topic, docno, digest, title }, before, after));
  }

  // It shows at once, and the server's own judgements follow.
  async function apply({ topic, after }, saving) {
    now = [...now.filter((each) => each.topic !== topic), ...(after === null ? [] : [{ topic, relevant: after }])];
    draw();
    const saved = () => notice(after === null ? "Taken back." : `${verdict(after)} to ${topic}.`);
    put(outcome, await saving.then(saved, problem));
    now = await own().catch(() => now);
    draw();
  }

  function draw() {
    press(controls, verdictNow());
    undoButton.disabled = !last();
    put(listed, facts(...now.map(({ topic, relevant }) =>
      [`${verdict(relevant)} to `, h("a", { href: address("judgements", { topic }) }, topic)])));
  }

  draw();
  return h("section", { class: keys && "pinned", "aria-label": "Judgements" }, outcome, controls, listed);
}
