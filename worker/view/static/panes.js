// Draws the lists, the story's page, the map and the header from what the desk knows.

import { byId, element, fill } from "./dom.js";
import { Hierarchy } from "./hierarchy.js";
import { MapPane } from "./map.js";
import { Outline } from "./outline.js";
import { Nodes, erased, joined, keyOf, originalOf } from "./rows.js";
import { showStoryHead } from "./story.js";
import { Ticker } from "./ticker.js";
import { say } from "./words.js";

const SCREENFUL = 12;
const NO_WINDOW = new Hierarchy();

/** What picking a topic, story or document on the map selects. */
function targetOf(subject) {
  if (subject?.stories) return { topic: subject.id };
  if (subject?.members) return { story: subject.id, document: "" };
  return { story: subject?.story ?? "", document: subject?.id ?? "" };
}

export class Panes {
  constructor(desk) {
    this.desk = desk;
    const list = (name, fillTo) =>
      new Outline(byId(name), {
        choose: (target, quietly) => desk.choose(target, { from: name, quietly }),
        extend: () => ["front", "results"].includes(name) && desk.renew(name),
        fillTo,
      });
    this.lists = {
      front: list("front", SCREENFUL),
      tree: list("tree", SCREENFUL),
      results: list("results"),
      story: list("story"),
    };
    this.map = new MapPane((subject) => desk.choose(targetOf(subject), { from: "map" }));
    this.ticker = new Ticker((target) => desk.choose(target, { from: "ticker" }));
  }

  get hierarchy() {
    return this.desk.answers.get("window") ?? NO_WINDOW;
  }

  /** The list that is on top. */
  get current() {
    const { q, pane } = this.desk.address;
    return q.trim() ? "results" : pane === "topics" ? "tree" : "front";
  }

  get selection() {
    const { documents, stories, topics } = this.hierarchy;
    const { address, topic } = this.desk;
    return { item: documents.get(address.document), story: stories.get(address.story), topic: topics.get(topic) };
  }

  show() {
    const { address, answers } = this.desk;
    const results = answers.get("results");
    this.#showControls();
    this.#showLists(new Nodes(this.hierarchy, this.desk.visit));
    this.map.show(this.hierarchy, address.view === "grid");
    this.map.highlight(this.selection, results && new Set(results.ids));
    const { documents, stories, topics } = this.hierarchy;
    const totals = results
      ? joined(say("matches", results.documents.total), say("stories", results.stories.total))
      : joined(
          say("documents", documents.size),
          say("stories", stories.size),
          say("topicCount", topics.size - topics.has(null)),
        );
    fill(byId("totals"), answers.get("window") && totals);
  }

  #showControls() {
    const { address, answers } = this.desk;
    for (const button of document.querySelectorAll("button[name]")) {
      button.ariaPressed = address[button.name] === button.value;
    }
    Object.assign(document.body.dataset, { pane: address.pane, list: this.current });
    byId("since").value = address.since;
    byId("story").hidden = !address.story && !address.document;
    document.title = joined(answers.get("story")?.headline, address.feed, "wirecluster");
  }

  #showLists(nodes) {
    const { address, answers, withdrawn, topic } = this.desk;
    const [front, results, story] = ["front", "results", "story"].map((name) => answers.get(name));
    const erase = (node) => erased(node, withdrawn.has(node.key));
    const root = (name, children, total) => ({ children, total, erase, edition: answers.editionOf(name) });
    const storyKey = keyOf("story", address.story);
    const key = address.document
      ? keyOf("document", address.document)
      : address.story
        ? storyKey
        : keyOf("topic", topic);

    const hottest = () => front?.items.map((each) => nodes.story(each)) ?? [];
    this.lists.front.show(
      root("front", hottest, front?.total),
      storyKey,
      front && say(address.since ? "noRecentStories" : "noStories"),
    );

    this.lists.tree.show(
      root("window", () => [...this.hierarchy.topics.values()].map((each) => nodes.topic(each))),
      key,
    );

    const found = (word, { items, total }, node) =>
      total ? { ...nodes.group(word, total, () => items.map(node)), total, open: true } : [];
    const groups = () => [
      found("stories", results.stories, (each) => nodes.story(each)),
      found("matches", results.documents, (each) => nodes.document(each)),
    ];
    this.lists.results.show(
      root("results", () => (results ? groups().flat() : [])),
      key,
      results && say("noMatch"),
    );

    this.lists.story.steady(() => {
      showStoryHead(byId("story").hidden ? undefined : story);
      this.lists.story.show(
        root("story", () => (story ? nodes.documents(story.documents, story.first) : [])),
        key,
      );
    });
  }

  /** The keys that lead to a document in a list of these, where it may be folded as a reprint. */
  #keysTo(id, documents) {
    const documentsById = new Map(documents.map((each) => [each.id, each]));
    const item = documentsById.get(id);
    return [item && originalOf(item, documentsById), item].filter(Boolean).map((each) => keyOf("document", each.id));
  }

  revealInTree() {
    const { item, story = item?.group, topic = (item ?? story)?.topic } = this.selection;
    if (!topic) return;
    const group = story ? [keyOf("story", story.id)] : item ? ["lone"] : [];
    this.lists.tree.reveal([
      keyOf("topic", topic.id),
      ...group,
      ...this.#keysTo(item?.id, story?.members ?? topic.lone),
    ]);
  }

  revealInTimeline() {
    const keys = this.#keysTo(this.desk.address.document, this.desk.answers.get("story")?.documents ?? []);
    if (keys.length) this.lists.story.reveal(keys);
  }

  revealOnMap() {
    const { item, story, topic } = this.selection;
    this.map.reveal((item ? [item] : ((story ?? topic)?.members ?? [])).map((each) => each.id));
  }

  /** Says what has just happened to the reader's place. It fades by itself. */
  tell(word) {
    byId("notice").replaceChildren(...(word ? [element("span", "", say(word))] : []));
  }
}
