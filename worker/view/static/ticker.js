// The record of what has lately broken, surged, begun, merged or split, under the names of that time.

import { colourOf, tint } from "./colours.js";
import { arrange, byId, element } from "./dom.js";
import { badge, joined } from "./rows.js";
import { clock, now } from "./times.js";
import { say } from "./words.js";

const URGENCY = { breaking: 2, surging: 1 };
const URGENT_MILLISECONDS = 8 * 3600_000; // after a shift, breaking news takes its turn by time

const urgency = ({ type, time }) => (now() - Date.parse(time) < URGENT_MILLISECONDS && URGENCY[type]) || 0;

export class Ticker {
  #list = byId("ticker");
  #items = [];
  #nodes = new Map(); // by an item's JSON, so that only a new one slides in

  /** `choose` is called with the story or topic of the item that the reader picks. */
  constructor(choose) {
    this.choose = choose;
    this.#list.addEventListener("wheel", ({ deltaY }) => (this.#list.scrollLeft += deltaY), { passive: true });
    this.#list.onpointerleave = () => this.show(this.#items);
  }

  /** `items` come newest first. While the reader points at the ticker, items may go, but none comes. */
  show(items) {
    this.#items = items;
    const pointed = matchMedia("(hover: hover)").matches && this.#list.matches(":hover");
    const anchor =
      this.#list.scrollLeft > 0 && [...this.#list.children].find((node) => node.offsetLeft >= this.#list.scrollLeft);
    const before = anchor?.offsetLeft;
    const nodes = new Map();
    for (const item of items.toSorted((a, b) => urgency(b) - urgency(a))) {
      const key = JSON.stringify([item, say(item.type)]);
      if (this.#nodes.has(key) || !pointed) nodes.set(key, this.#nodes.get(key) ?? this.#build(item));
    }
    this.#nodes = nodes;
    this.#list.dataset.empty = say("noEvents");
    arrange(this.#list, [...nodes.values()]);
    if (anchor?.isConnected) this.#list.scrollLeft += anchor.offsetLeft - before;
  }

  #build({ type, time, story, headline, topic, keywords }) {
    const name = topic
      ? tint(element("span", "topic-name", joined(...keywords)), colourOf(topic))
      : element("span", "", headline);
    const button = element("button", "", element("time", "", clock(time)), badge(type), name);
    button.onclick = () => this.choose(topic ? { topic } : { story, document: "" });
    return element("li", "", button);
  }
}
