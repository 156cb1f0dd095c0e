// The stories' names on the map. Where two would overlap, the smaller story's waits for a closer zoom.

import { tint } from "./colours.js";
import { arrange, element } from "./dom.js";
import { nameOf } from "./stories.js";

const MOST = 150;
const NARROW_PIXELS = 600;
const SHIFTS = [0, -0.5, 0.5, -1, 1]; // in label heights

export class Labels {
  #labels = [];

  constructor(layer) {
    this.layer = layer;
  }

  /** `anchors` maps each story, largest first, to where its label belongs. */
  set({ anchors, square }) {
    this.onCells = square;
    const named = [...anchors].filter(([story]) => story.id !== null).slice(0, MOST);
    const largest = named[0]?.[0].members.length;
    const words = this.layer.clientWidth < NARROW_PIXELS ? 1 : named.length > 12 ? 2 : 3;
    this.#labels = named.map(([story, anchor]) => {
      const node = tint(element("span", "label", nameOf(story, words)), story.colour);
      node.classList.toggle("surging", Boolean(story.surging));
      node.style.setProperty("--weight", Math.sqrt(story.members.length / largest).toFixed(2));
      return { story, anchor, node, box: null };
    });
    arrange(this.layer, this.#labels.map((each) => each.node));
    for (const each of this.#labels) Object.assign(each, { width: each.node.offsetWidth, height: each.node.offsetHeight });
  }

  /** `locate` gives a document's place on the screen. The stories in `lit`, if given, are named first. */
  place(locate, { width, height, zoom, radius }, lit) {
    const taken = [];
    const isLit = (label) => !lit || lit.has(label.story);
    const free = (a) => taken.every((b) => a.left > b.right || a.right < b.left || a.top > b.bottom || a.bottom < b.top);
    for (const label of [...this.#labels].sort((a, b) => isLit(b) - isLit(a))) {
      const [x, y] = locate(label.anchor.item);
      // A label sits on a large story, but above one that it would hide.
      const rise = label.anchor.rise * zoom + radius;
      const covers = label.story.members.length * (2 * radius) ** 2 < 1.6 * label.width * label.height;
      const above = !this.onCells && (covers || rise < label.height);
      const best = above ? y - rise - label.height - 4 : y - label.height / 2;
      const left = Math.max(4, Math.min(width - label.width - 4, x - label.width / 2));
      const boxes = SHIFTS.map((shift) => Math.max(2, best + shift * (label.height + 2))).map((top) => ({
        left,
        top,
        right: left + label.width + 2,
        bottom: top + label.height + 1,
      }));
      label.box = x >= 0 && x <= width && y >= 0 && y <= height ? boxes.find(free) : null;
      label.node.style.opacity = label.box ? (isLit(label) ? 1 : 0.55) : 0;
      if (!label.box) continue;
      taken.push(label.box);
      label.node.style.translate = `${Math.round(left)}px ${Math.round(label.box.top)}px`;
    }
  }

  at([x, y]) {
    return this.#labels.find(({ box }) => box && x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)?.story;
  }
}
