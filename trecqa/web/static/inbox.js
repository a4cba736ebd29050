// The inbox: what the topics have delivered from new documents.

import { address, get, post } from "./api.js";
import { cardsToJudge } from "./cards.js";
import { counted, h, keyed, problem, put } from "./dom.js";
import { listTopics } from "./judging.js";
import { topicTabs } from "./tabs.js";

export const inbox = ({ topic }) => [topic && topicTabs("inbox", topic), deliveries(topic)];

async function deliveries(topic) {
  const topics = await listTopics();
  const heading = h("h1", { class: "wide" });
  const backlogs = topics.filter(({ name }) => !topic || name === topic)
    .map(({ name }, index) => [index > 0 && ", ", h("a", { href: address("backlog", { topic: name }) }, name)]);
  const empty = h("p", { class: "hints" }, "Documents that are indexed after a topic is added arrive here. ",
    backlogs.length
      ? ["Those that were there before are in the backlog of ", backlogs, "."]
      : h("a", { href: "#topics" }, "Add a topic."));
  const checkButton = keyed("c", "Check for new", check);
  const { list, message, undoButton, start, reload } = cardsToJudge({
    topic,
    load: async () => (await get("inbox", { topic })).deliveries,
    drawn(waiting) {
      put(heading, `${waiting.length || "Nothing"} to judge`, topic && ` in ${topic}`);
      empty.hidden = waiting.length > 0;
    },
  });

  async function check() {
    checkButton.disabled = true;
    put(message, "Filtering what is new…");
    try {
      const { documents, delivered } = await post("filter");
      const count = Object.entries(delivered).reduce((sum, [name, each]) => sum + (!topic || name === topic ? each : 0), 0);
      await reload();
      const report = `${counted(documents, "new document")}, ${count} delivered${topic ? ` to ${topic}` : ""}.`;
      put(message, documents ? report : "Nothing new has been indexed.");
    } catch (error) {
      put(message, problem(error));
    }
    checkButton.disabled = false;
  }

  await start();
  return [h("div", { class: "row" }, heading, undoButton, checkButton), message, list, empty];
}
