// The right pane: documents as dots or cells, which glide to their places in each new window.

import { Camera } from "./camera.js";
import { describe } from "./details.js";
import { byId } from "./dom.js";
import { Labels } from "./labels.js";
import { gridLayout, mapLayout } from "./layouts.js";
import { Painter } from "./painter.js";

const GLIDE_MILLISECONDS = 900;
const REACH_PIXELS = 10;
const DIMMED = 0.2;

const calm = matchMedia("(prefers-reduced-motion: reduce)");
const ease = (time) => time * time * (3 - 2 * time);

export class MapPane {
  #stage = byId("stage");
  #canvas = byId("map");
  #painter = new Painter(this.#canvas);
  #labels = new Labels(byId("labels"));
  #points = new Map(); // by document id
  #leaving = [];
  #began = 0;
  #progress = 1;
  #frame = 0;
  #pointer = null;
  #described = null;

  /** `select` is called with a story and a document, either of which may be missing. */
  constructor(select) {
    this.camera = new Camera(this.#canvas, {
      moved: () => this.#invalidate(),
      hover: (place) => {
        this.#pointer = place;
        this.#showTip();
      },
      pick: (place) => select(...this.#at(place)),
    });
    new ResizeObserver(() => this.index && this.show(this.index, this.grid, { glide: false })).observe(this.#stage);
  }

  show(index, grid, { glide = true } = {}) {
    const { clientWidth: width, clientHeight: height } = this.#stage;
    const layout = (grid ? gridLayout : mapLayout)(index, width, height);
    const before = this.#points;
    this.#points = new Map();
    for (const item of index.documents) {
      const [toX, toY] = layout.place(item);
      const old = before.get(item.id);
      const [x, y] = old ? [old.x, old.y] : [toX, toY];
      const size = old ? old.size : 0;
      this.#points.set(item.id, { item, x, y, size, fromX: x, fromY: y, fromSize: size, toX, toY, lit: true });
    }
    this.#leaving = [...before.values()].filter((point) => !this.#points.has(point.item.id));
    Object.assign(this, { index, grid, layout, width, height });
    this.#began = glide && !calm.matches ? performance.now() : -Infinity;
    this.#progress = 0;
    this.#labels.set(layout);
    this.#painter.resize(width, height);
    this.highlight(this.selection ?? {}, this.found);
    if (!glide) {
      this.camera.pan(0, 0);
      this.#draw(); // a canvas that has changed its size is black until it is drawn
    }
  }

  /** Dims all but the documents `found` by a search or, without one, the selected story. */
  highlight(selection, found) {
    Object.assign(this, { selection, found });
    this.litStories = found || selection.story ? new Set() : null;
    for (const point of this.#points.values()) {
      point.lit = found ? found.has(point.item) : !selection.story || point.item.story === selection.story;
      if (point.lit) this.litStories?.add(point.item.story);
    }
    this.#invalidate();
  }

  reveal(selection) {
    const point = this.#pointOf(selection);
    if (point) this.camera.reveal(point.toX, point.toY);
  }

  #pointOf({ story, item }) {
    return this.#points.get((item ?? this.layout.anchors.get(story)?.item)?.id);
  }

  #invalidate() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.layout) this.#draw();
    });
  }

  #locate = (item) => {
    const point = this.#points.get(item.id);
    return [point.x * this.camera.zoom + this.camera.x, point.y * this.camera.zoom + this.camera.y];
  };

  #advance() {
    this.#progress = Math.min(1, (performance.now() - this.#began) / GLIDE_MILLISECONDS);
    const eased = ease(this.#progress);
    for (const point of this.#points.values()) {
      point.x = point.fromX + (point.toX - point.fromX) * eased;
      point.y = point.fromY + (point.toY - point.fromY) * eased;
      point.size = point.fromSize + (1 - point.fromSize) * eased;
    }
    for (const point of this.#leaving) point.size = Math.min(point.size, 1 - eased);
    if (this.#progress < 1) this.#invalidate();
    else this.#leaving = [];
  }

  #draw() {
    if (this.#progress < 1) this.#advance();
    const { zoom, x, y } = this.camera;
    const { square } = this.layout;
    // Cells must keep touching. Dots grow more slowly than the gaps between them, so that zooming parts them.
    this.radius = square ? this.layout.radius * zoom : Math.min(12, this.layout.radius * zoom ** 0.85);
    const painter = this.#painter;
    const paint = (point, opacity) => {
      const { story } = point.item;
      const strength = story.id === null ? opacity * 0.55 : opacity;
      painter.dot(point.x * zoom + x, point.y * zoom + y, this.radius * point.size, square, story.colour, strength);
    };
    painter.clear();
    for (const point of this.#leaving) paint(point, point.size * (point.lit ? 0.8 : DIMMED));
    if (this.litStories) for (const point of this.#points.values()) if (!point.lit) paint(point, DIMMED);
    for (const point of this.#points.values()) if (point.lit) paint(point, 1);
    painter.show();
    this.#canvas.setAttribute("aria-busy", this.#progress < 1);
    const { width, height, radius } = this;
    this.#labels.place(this.#locate, { width, height, zoom, radius }, this.litStories);
    this.#placeSelection();
    this.#showTip();
  }

  /** The story and the document at a place. A label covers the dots under it. */
  #at(place) {
    const labelled = this.#labels.at(place);
    if (labelled) return [labelled];
    const { zoom, x: offsetX, y: offsetY } = this.camera;
    const [x, y] = [(place[0] - offsetX) / zoom, (place[1] - offsetY) / zoom];
    let [nearest, least] = [null, (Math.max(REACH_PIXELS, 1.5 * this.radius) / zoom) ** 2];
    for (const point of this.#points.values()) {
      const distance = (point.x - x) ** 2 + (point.y - y) ** 2;
      if (distance < least && (point.lit || !this.found)) [nearest, least] = [point.item, distance];
    }
    return [nearest?.story, nearest];
  }

  #placeSelection() {
    const ring = byId("ring");
    const point = this.#pointOf(this.selection);
    ring.hidden = !point || !this.selection.item;
    if (!point) return;
    const [x, y] = this.#locate(point.item);
    byId("card").classList.toggle("high", y > this.height / 2 && x < this.width / 2); // never over its subject
    ring.style.translate = `${x}px ${y}px`;
    ring.style.setProperty("--radius", `${this.radius + 5}px`);
  }

  #showTip() {
    const tip = byId("tip");
    const [story, item] = this.#pointer ? this.#at(this.#pointer) : [];
    tip.hidden = !story;
    this.#canvas.classList.toggle("pointing", Boolean(story));
    if (!story) return;
    if (this.#described !== (item ?? story)) describe(tip, story, item);
    this.#described = item ?? story;
    const [x, y] = this.#pointer;
    const left = Math.max(4, Math.min(x + 14, this.width - tip.offsetWidth - 4));
    const top = y + 18 + tip.offsetHeight < this.height ? y + 18 : y - 12 - tip.offsetHeight;
    tip.style.translate = `${left}px ${top}px`;
  }
}
