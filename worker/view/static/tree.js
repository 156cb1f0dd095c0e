// The left pane: stories, which open to their titles, which open to their reprints.
// Focus stays on the tree itself and points at a row, so a new window never takes it from the reader.

import { tint } from "./colours.js";
import { arrange, byId, element, fill } from "./dom.js";
import { documentRow, storyRow } from "./rows.js";
import { say } from "./words.js";

const FIRST_PAGE = 12;
const PAGE = 100;
const OPEN_MATCHES = 60; // a search with no more than this many results opens them all

const storyKey = (story) => `story ${story.id}`;
const documentKey = (item) => `document ${item.id}`;

export class TreePane {
  #tree = byId("tree");
  #rows = [];
  #nodes = new Map();
  #open = new Map(); // a row's key, to how many of its children are shown
  #cursor = null;
  #serial = 0;

  constructor(select) {
    this.select = select;
    this.#tree.onclick = (event) => {
      const row = this.#rows.find((each) => each.node.contains(event.target));
      if (row && !event.target.closest("a")) this.#activate(row);
    };
    this.#tree.onkeydown = (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.#press(event.key)) event.preventDefault();
    };
  }

  show({ index, selection, found, history }) {
    Object.assign(this, { index, selection, found, history });
    this.#render();
  }

  /** Opens the way to a selection that was made elsewhere, and scrolls to it. */
  reveal({ story, item }) {
    if (!story) return;
    for (const key of [storyKey(story), item?.original && documentKey(item.original)]) {
      if (key && !this.#open.has(key)) this.#open.set(key, FIRST_PAGE);
    }
    this.#cursor = item ? documentKey(item) : storyKey(story);
    this.#render();
    this.#nodes.get(storyKey(story))?.scrollIntoView({ block: "start" });
    this.#nodes.get(this.#cursor)?.scrollIntoView({ block: "nearest" });
  }

  /** Starts afresh for a new search or feed. */
  reset(found) {
    this.#open.clear();
    this.#tree.scrollTop = 0;
    if (found?.size <= OPEN_MATCHES) for (const item of found) this.#open.set(storyKey(item.story), PAGE);
  }

  *#list() {
    const { found } = this;
    for (const story of this.index.stories.values()) {
      const matches = found && story.members.filter((each) => found.has(each)).length;
      if (matches === 0) continue;
      const content = storyRow(story, matches, this.history.sizesOf(story.id));
      const row = { key: storyKey(story), kind: "story", level: 1, story, content, children: story.originals };
      yield row;
      yield* this.#below(row);
    }
  }

  *#below(parent) {
    const shown = this.#open.get(parent.key);
    if (!shown || !parent.children) return;
    const { found, selection } = this;
    const { story } = parent;
    const level = parent.level + 1;
    const matches = (item) => found.has(item) || item.reprints?.some(matches);
    const items = found && level === 2 ? parent.children.filter(matches) : parent.children;
    const selected = (item) => item === selection.item || item === selection.item?.original;
    const page = items.filter((item, at) => at < shown || selected(item));
    for (const item of page) {
      const content = documentRow(item);
      const row = { key: documentKey(item), kind: "document", level, parent, story, item, content, children: item.reprints };
      yield row;
      yield* this.#below(row);
    }
    const rest = items.length - page.length;
    if (rest) yield { key: `more ${parent.key}`, kind: "more", level, parent, story, content: [say("more", rest)] };
  }

  #render() {
    this.#rows = [...this.#list()];
    const { story, item } = this.selection;
    const selected = item ? documentKey(item) : story && storyKey(story);
    for (const row of this.#rows) {
      const node = (row.node = this.#nodes.get(row.key) ?? this.#newNode(row.kind));
      fill(tint(node, row.story.colour), ...row.content);
      node.setAttribute("aria-level", row.level);
      node.setAttribute("aria-selected", row.key === selected);
      node.ariaExpanded = row.children ? this.#open.has(row.key) : null;
      node.classList.toggle("cursor", row.key === this.#cursor);
    }
    this.#nodes = new Map(this.#rows.map((row) => [row.key, row.node]));
    if (!this.found) for (const key of this.#open.keys()) if (!this.#nodes.has(key)) this.#open.delete(key);
    arrange(this.#tree, [...this.#nodes.values()]);
    this.#tree.dataset.empty = this.found ? say("noMatch") : "";
    this.#tree.setAttribute("aria-activedescendant", this.#nodes.get(this.#cursor)?.id ?? "");
  }

  #newNode(kind) {
    const node = element("div", `row ${kind}`);
    node.id = `row-${this.#serial++}`;
    node.setAttribute("role", "treeitem");
    return node;
  }

  #activate(row) {
    if (row.kind === "more") {
      const place = this.#rows.indexOf(row);
      this.#open.set(row.parent.key, this.#open.get(row.parent.key) + PAGE);
      this.#render();
      return this.#moveTo(this.#rows[place]);
    }
    if (this.#open.delete(row.key)) {
      this.#cursor = row.key;
      return row.item ? this.select(row.story, row.item) : this.select();
    }
    if (row.children) this.#open.set(row.key, FIRST_PAGE);
    this.#moveTo(row);
  }

  #moveTo(row) {
    if (!row) return;
    this.#cursor = row.key;
    this.select(row.story, row.item);
    row.node.scrollIntoView({ block: "nearest" });
  }

  /** Returns whether the key is one of the tree's. */
  #press(key) {
    const at = this.#rows.findIndex((row) => row.key === this.#cursor);
    const row = this.#rows[at];
    const last = this.#rows.length - 1;
    const place = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: last }[key];
    if (place !== undefined) this.#moveTo(this.#rows[Math.max(0, Math.min(last, place))]);
    else if (!row) return false;
    else if (key === "ArrowLeft") this.#moveTo(this.#open.delete(row.key) ? row : row.parent);
    else if (key === "ArrowRight" && this.#open.has(row.key)) this.#moveTo(this.#rows[at + 1]);
    else if (key === "Enter" && row.node.querySelector("a")) row.node.querySelector("a").click();
    else if (key === "ArrowRight" || key === "Enter" || key === " ") this.#activate(row);
    else return false;
    return true;
  }
}
