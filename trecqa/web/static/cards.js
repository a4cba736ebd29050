// Cards to judge, for the inbox, the backlog and a new topic's preview.

import { post } from "./api.js";
import { citation, linkTo, opener, titleOf } from "./citations.js";
import { facts, h, keyed, problem, put } from "./dom.js";
import { afterJudging, judge, keyOf, lastChange, said, undo, yesOrNo } from "./judging.js";
import { marked } from "./marks.js";

const SHOWN = 30; // more follow as these are judged

// `load` gives the deliveries, and `drawn` is told whenever they change. A `live` list loads after each judgement.
export function cardsToJudge({ topic, load, drawn = () => {}, live = false }) {
  const list = h("ol", { class: "cards framed" });
  const message = h("div", { class: "message", "aria-live": "polite" });
  const undoButton = keyed("u", "Undo", takeBack);
  const judged = new Map(); // the deliveries that have left, for undo
  let cards = new Map();
  let waiting = [];

  const card = (delivery) => h("li", {},
    h("h2", {}, opener(delivery, titleOf(delivery), { q: delivery.terms.join(" ") }),
      !topic && h("small", {}, delivery.topic)),
    h("p", { class: "passage" }, marked(delivery.snippet, delivery.highlights)),
    citation(delivery, delivery.fields.author?.replace(/; .*/, " and others"), delivery.fields.journal),
    delivery.folded.map((folded) => facts(
      ["Also covers ", linkTo({ ...folded, topic: delivery.topic })],
      folded.title && folded.docno,
      h("button", { class: "link", onclick: () => split(delivery.topic, folded) }, "Split off"))),
    h("div", { class: "row" },
      h("span", { class: "wide" }, reason(delivery)), yesOrNo((relevant) => decide(delivery, relevant), true)));

  // A card that stays is not touched, so that it keeps the focus.
  function draw(focused) {
    cards = new Map(waiting.slice(0, SHOWN).map((delivery) => [delivery, cards.get(delivery) ?? card(delivery)]));
    const wanted = [...cards.values()];
    for (const old of [...list.children]) if (!wanted.includes(old)) old.remove();
    wanted.forEach((each, place) => list.children[place] === each || list.insertBefore(each, list.children[place] ?? null));
    undoButton.disabled = !lastChange({ topic });
    drawn(waiting);
    if (focused !== undefined) wanted[Math.min(focused, wanted.length - 1)]?.querySelector("a").focus();
  }

  // The card that is being read, and those above it, stay where they are: the next key must not land on another.
  // A live list is only the top of a ranking, so a card that it lacks is not taken for judged, unless one was.
  async function reload(keepUnlisted = live) {
    const fresh = new Map((await afterJudging(load)).map((delivery) => [keyOf(delivery), delivery]));
    const place = [...list.children].findIndex((each) => each.contains(document.activeElement));
    const isSame = (old, now) => old.digest === now.digest && `${old.duplicates}` === `${now.duplicates}`;
    const kept = waiting.slice(0, place + 1).flatMap((old) => {
      const now = fresh.get(keyOf(old));
      if (!now) return keepUnlisted && !judged.has(keyOf(old)) ? [old] : [];
      fresh.delete(keyOf(old));
      return [isSame(old, now) ? old : now];
    });
    const wasEmpty = !waiting.length;
    waiting = [...kept, ...fresh.values()];
    draw(wasEmpty && [document.body, list.closest("main")].includes(document.activeElement) ? 0 : undefined);
  }

  const complain = (error) => put(message, problem(error));

  // The card goes at once, and comes back if the judgement could not be saved. It stays away if it was refused.
  async function decide(delivery, relevant) {
    const place = waiting.indexOf(delivery);
    const saving = judge(delivery, null, relevant);
    judged.set(keyOf(delivery), ...waiting.splice(place, 1));
    draw(place);
    message.querySelector(".problem")?.remove();
    try {
      const report = said(await saving);
      if (!message.querySelector(".problem")) put(message, report); // that of a judgement queued before this one
      if (live) await reload().catch(complain);
    } catch (error) {
      complain(error);
      if (error.cause !== 400) return restore(delivery);
      waiting = waiting.filter((other) => other !== delivery);
      await reload(false).catch(() => draw());
    }
  }

  function restore(delivery) {
    judged.delete(keyOf(delivery));
    waiting = [delivery, ...waiting.filter((other) => keyOf(other) !== keyOf(delivery))];
    draw(0);
  }

  async function takeBack() {
    const change = lastChange({ topic });
    const delivery = change.before === null && judged.get(keyOf(change));
    const saving = undo(change);
    if (delivery) restore(delivery);
    else draw();
    try {
      put(message, said(await saving));
    } catch (error) {
      complain(error);
      if (delivery) judged.set(keyOf(delivery), delivery);
      waiting = waiting.filter((other) => other !== delivery);
    }
    await reload().catch(() => draw());
    if (!delivery) focusOn(change);
  }

  function focusOn(document) {
    const place = waiting.findIndex((delivery) => keyOf(delivery) === keyOf(document));
    if (place >= 0) draw(place);
  }

  async function split(from, folded) {
    try {
      await post("split", { topic: from, docno: folded.docno });
      await reload();
      focusOn({ topic: from, docno: folded.docno });
      put(message, `Split off: ${titleOf(folded)}`);
    } catch (error) {
      complain(error);
    }
  }

  async function start() {
    await reload();
    list.querySelector("a")?.setAttribute("data-focus", "");
  }

  return { list, message, undoButton, start, reload };
}

function reason({ topic, terms, reason, nearest, nearest_title: title, nearest_present: isPresent }) {
  if (!(nearest && isPresent)) return `It ${reason}.`;
  const example = linkTo({ docno: nearest, title: title?.replace(/\.$/, ""), topic });
  return ["It ", terms.length > 0 && `mentions ${terms.join(", ")}, and `, "is like ", example, "."];
}
