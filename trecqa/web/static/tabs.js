// The links between one topic's views, and its exports.

import { address, respond } from "./api.js";
import { h, problem, put, save } from "./dom.js";

const TABS = { inbox: "New", backlog: "Backlog", judgements: "Judged" };

export function topicTabs(view, topic) {
  const outcome = h("div", {});
  async function download(format) {
    const file = URL.createObjectURL(await (await respond("GET", "export", { topic, format })).blob());
    save(file, `${topic}.${format}`);
    setTimeout(() => URL.revokeObjectURL(file), 60_000);
    return null;
  }
  const button = (format) =>
    h("button", { onclick: async () => put(outcome, await download(format).catch(problem)) }, `Export ${format.toUpperCase()}`);
  const tabs = Object.entries(TABS)
    .map(([name, label]) =>
      h("a", { href: address(name, { topic }), "aria-current": name === view && "page" }, label));
  const nav = h("nav", { class: "wide", "aria-label": "This topic" }, tabs);
  return [h("div", { class: "row tabs" }, nav, ["csv", "ris"].map(button)), outcome];
}
