// Saving judgements, and the one history that undoes them. Both outlive a reload of the tab.

import { call, get } from "./api.js";
import { titleOf } from "./citations.js";
import { keyed } from "./dom.js";

// A change has a topic, docno, digest and title, and the judgement `before` and `after` it: true, false or null.
let { unsent, undoable } = JSON.parse(sessionStorage.getItem("judging")) ?? { unsent: [], undoable: [] };
let sending = Promise.resolve();
const MAX_UNDO = 500;
const EXPECTED = { true: "yes", false: "no", null: "none" };

export const keyOf = ({ topic, docno }) => JSON.stringify([topic, docno]);
export const verdict = (relevant) => (relevant ? "Relevant" : "Not relevant");
export const said = (change) =>
  `${change.after === null ? "Taken back" : `${verdict(change.after)} to ${change.topic}`}: ${titleOf(change)}`;

const store = () => sessionStorage.setItem("judging", JSON.stringify({ unsent, undoable: undoable.slice(-MAX_UNDO) }));

// The server refuses it if the judgement is no longer what this tab thinks it is.
const post = ({ topic, docno, digest, title, before, after }) =>
  call("POST", "judge", { topic, docno, digest, relevant: after, expected: EXPECTED[before] }, true).catch((error) => {
    if (title && error.message.startsWith(`${docno} `)) error.message = `“${title}”${error.message.slice(docno.length)}`;
    throw error;
  });

// Changes go out one at a time, so that an undo cannot overtake what it undoes. Nor does it follow one that failed.
function enqueue(change, send = post) {
  const sent = sending.then(async () => {
    try {
      if (change.failure) throw change.failure;
      await send(change);
      return change;
    } catch (error) {
      if (change.undoes && !change.failure && error.cause !== 400) undoable.push(change.undoes); // to be tried again
      const dependent = unsent.filter((other) => keyOf(other) === keyOf(change));
      for (const other of dependent) other.failure = error;
      undoable = undoable.filter(({ id }) => dependent.every((other) => other.id !== id));
      throw error;
    } finally {
      unsent = unsent.filter((other) => other !== change);
      store();
    }
  });
  sending = sent.catch(() => {});
  return sent;
}

function record(change) {
  unsent.push(change);
  store();
  return enqueue(change);
}

export function judge({ topic, docno, digest, title }, before, after) {
  const change = { id: Math.random(), topic, docno, digest, title, before, after };
  undoable.push(change);
  return record(change);
}

// The latest change that has these values, such as a topic or a docno.
export const lastChange = (values) =>
  undoable.findLast((change) => Object.entries(values).every(([name, value]) => !value || change[name] === value));

export function undo(change) {
  undoable = undoable.filter((other) => other !== change);
  return record({ ...change, id: null, before: change.after, after: change.before, undoes: change });
}

// What the server says once it has every judgement so far, with none made while it was asked.
export async function afterJudging(ask) {
  for (;;) {
    const last = sending;
    const answer = await last.then(() => last === sending && ask());
    if (last === sending) return answer;
  }
}

// The topics. Changes to any other are forgotten, as are those to an earlier topic of the same name.
export async function listTopics() {
  const { topics } = await afterJudging(() => get("topics"));
  const known = JSON.parse(sessionStorage.getItem("topics")) ?? [];
  const stands = (topic) =>
    topics.some(({ name, id }) => name === topic && known.every((old) => old.name !== name || old.id === id));
  undoable = undoable.filter(({ topic }) => stands(topic));
  sessionStorage.setItem("topics", JSON.stringify(topics.map(({ name, id }) => ({ name, id }))));
  store();
  return topics;
}

// What was unsent when the page was left went out all at once then, and may or may not have arrived.
export function resume(failed) {
  const isSaved = async ({ topic, docno, after }) =>
    ((await get("judgements", { topic, docno })).judgements[0]?.relevant ?? null) === after;
  const resend = (change) => post(change).catch(async (error) => (await isSaved(change)) || Promise.reject(error));
  unsent = unsent.filter((change) => !change.failure);
  for (const change of unsent) enqueue(change, resend).catch(failed);
  addEventListener("pagehide", () => {
    for (const change of unsent.slice(1)) if (!change.failure) post(change).catch(() => {});
  });
}

// The second click of a double click would land on the next card. `now` is the judgement to show as pressed.
export const yesOrNo = (decide, keys, now) =>
  [["y", "Yes", true], ["n", "No", false]].map(([key, label, relevant]) =>
    keyed(keys && key, label, (event) => event.detail < 2 && decide(relevant), {
      "aria-pressed": now === undefined ? null : `${now === relevant}`,
    }));
