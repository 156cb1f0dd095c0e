// The names on the map: topics from afar, and more and more stories as the reader zooms in.
// Where two would overlap, the smaller waits for a closer zoom.

import { tint } from "./colours.js";
import { arrange, element } from "./dom.js";
import { anchorOf } from "./layouts.js";
import { nameOf } from "./rows.js";

const NARROW_PIXELS = 600;
const MOST_TOPICS = 60;
const MOST_STORIES = 30;
const PIXELS_FOR_A_STORY = 250_000; // of the stage, before any zoom
const TRIES_FOR_A_STORY = 4;
const MOST_OBSTACLES = 300;
const SHIFTS = [0, -0.5, 0.5, -1, 1, 1.5]; // that a topic's label may make, in its own heights
const GAP_PIXELS = 5;

const apart = (a, b) => a.left > b.right || a.right < b.left || a.top > b.bottom || a.bottom < b.top;

export class Labels {
  #topics = [];
  #stories = [];
  #shown = [];

  constructor(layer) {
    this.layer = layer;
  }

  /** `places` has the layout's place for each document's id. A group with none of them has no label. */
  set({ topics, stories }, { places, square }) {
    this.onCells = square;
    const labelsOf = (groups) =>
      groups
        .map((group) => ({ group, members: group.members.filter((each) => places.has(each.id)) }))
        .filter(({ members }) => members.length)
        .map(({ group, members }) => ({ group, ...anchorOf(members, (each) => places.get(each.id)) }));
    this.#topics = labelsOf([...topics.values()].filter((each) => each.id !== null).slice(0, MOST_TOPICS));
    this.#stories = labelsOf(
      [...stories.values()].sort((a, b) => b.breaking - a.breaking || b.members.length - a.members.length),
    );
    arrange(this.layer, []);
  }

  /** Made when first needed, as there can be thousands. */
  #build(label) {
    const { group } = label;
    if (group.stories) {
      const words = this.layer.clientWidth < NARROW_PIXELS ? 1 : this.#topics.length > 12 ? 2 : 3;
      label.node = element("span", group.surging ? "label topic hot" : "label topic", nameOf(group, words));
      label.node.style.setProperty("--weight", Math.sqrt(group.members.length / this.#topics[0].group.members.length));
    } else label.node = element("span", group.breaking ? "label story hot" : "label story", group.headline);
    this.layer.append(tint(label.node, (group.topic ?? group).colour));
    Object.assign(label, { width: label.node.offsetWidth, height: label.node.offsetHeight });
  }

  /** A free box for a label: on a large group, but above one that it would hide. A story's may go below. */
  #boxFor(label, [x, y], { width, zoom, radius }, taken) {
    if (!label.node) this.#build(label);
    const rise = label.rise * zoom + radius;
    const covers = label.group.members.length * (2 * radius) ** 2 < 4 * label.width * label.height;
    const best = !this.onCells && (covers || rise < label.height) ? y - rise - label.height - 3 : y - label.height / 2;
    const left = Math.max(4, Math.min(width - label.width - 4, x - label.width / 2));
    const below = y + label.fall * zoom + radius + 2;
    const tops =
      this.onCells || label.group.stories
        ? SHIFTS.map((shift) => best + shift * (label.height + GAP_PIXELS))
        : [best, below];
    return tops
      .map((top) => Math.max(2, top))
      .map((top) => ({
        left,
        top,
        right: left + label.width + GAP_PIXELS,
        bottom: top + label.height + GAP_PIXELS - 1,
      }))
      .find((box) => taken.every((other) => apart(box, other)));
  }

  /**
   * `locate` gives a document's place on the screen. With `lit`, a set of topics and stories, only its stories
   * are named. No label covers a document in `hits`, and the story `chosen` is named before any other.
   */
  place(locate, view, { lit, hits, chosen }) {
    const inView = ([x, y]) => x >= 0 && x <= view.width && y >= 0 && y <= view.height;
    const around = ([x, y], reach = view.radius) => ({
      left: x - reach,
      right: x + reach,
      top: y - reach,
      bottom: y + reach,
    });
    const taken = hits.slice(0, MOST_OBSTACLES).map((id) => around(locate(id)));
    this.#shown = [];
    const show = (labels, most) => {
      for (let [at, tries] = [0, TRIES_FOR_A_STORY * most]; at < labels.length && most > 0 && tries > 0; at++) {
        const place = locate(labels[at].id);
        if (!inView(place)) continue;
        tries--;
        const box = this.#boxFor(labels[at], place, view, taken);
        if (!box) continue;
        most--;
        taken.push(box);
        this.#shown.push(Object.assign(labels[at], { box }));
      }
    };
    const stories = this.#stories.filter(({ group }) => group !== chosen && (!lit || lit.has(group)));
    const room = Math.round(((lit ? 3 : 1) * view.width * view.height * view.zoom ** 2.5) / PIXELS_FOR_A_STORY);
    show(
      this.#stories.filter(({ group }) => group === chosen),
      1,
    );
    show(this.#topics, MOST_TOPICS);
    show(stories, Math.min(MOST_STORIES, Math.max(1, room)));
    for (const { node, box, group } of this.#shown) {
      node.style.translate = `${Math.round(box.left)}px ${Math.round(box.top)}px`;
      node.classList.toggle("dim", Boolean(lit) && !lit.has(group));
    }
    const nodes = new Set(this.#shown.map((each) => each.node));
    arrange(
      this.layer,
      [...new Set([...this.layer.children, ...nodes])].filter((node) => nodes.has(node)),
    );
  }

  /** The topic or story whose label is at a place. */
  at([x, y]) {
    return this.#shown.find(({ box }) => !apart(box, { left: x, right: x, top: y, bottom: y }))?.group;
  }
}
