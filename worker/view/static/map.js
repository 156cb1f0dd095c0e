// The map and the grid: documents as dots or cells, which glide to their places in each new window.
// While the reader is zoomed in, the dots keep their places, and new ones are offered.

import { Camera } from "./camera.js";
import { byId, fill } from "./dom.js";
import { Labels } from "./labels.js";
import { gridLayout, mapLayout } from "./layouts.js";
import { Painter } from "./painter.js";
import { showTip } from "./tip.js";
import { say } from "./words.js";

const GLIDE_MILLISECONDS = 900;
const MAX_RADIUS = 12;
const DIMMED = 0.22;
const LONE_OPACITY = 0.46;
const LONE_SIZE = 0.62;
const HIT_RADIUS = 3.5; // a search's hits stand out, however small the dots
const REACH_PIXELS = matchMedia("(pointer: coarse)").matches ? 22 : 10;

const calm = matchMedia("(prefers-reduced-motion: reduce)");
const ease = (time) => time * time * (3 - 2 * time);

export class MapPane {
  #stage = byId("stage");
  #canvas = byId("map");
  #painter = new Painter(this.#canvas);
  #labels = new Labels(byId("labels"));
  #points = new Map(); // by document id
  #leaving = [];
  #emphasis = { hits: [] };
  #began = 0;
  #progress = 1;
  #frame = 0;
  #pointer = null;

  /** `choose` is called with the topic, story or document that the reader picks, or with nothing. */
  constructor(choose) {
    this.camera = new Camera(this.#canvas, {
      moved: () => this.#invalidate(),
      hover: (place) => {
        this.#pointer = place;
        this.#showTip();
      },
      pick: (place) => choose(this.#at(place)),
    });
    byId("map-offer").onclick = () => this.accept();
    const observer = new ResizeObserver(() => this.hierarchy && this.#resize());
    for (const node of [this.#stage, byId("story")]) observer.observe(node);
  }

  show(hierarchy, grid) {
    const [switched, opening] = [grid !== this.grid, !this.#points.size];
    if (!switched && hierarchy === this.hierarchy) return;
    Object.assign(this, { hierarchy, grid });
    if (switched || !hierarchy.documents.size) this.camera.fit();
    if (this.camera.zoom <= 1 || opening) this.#layOut();
    this.#seat({ glide: !opening });
  }

  /** Lets the new documents in, and keeps the one nearest the middle where it is on the screen. */
  accept() {
    if (!this.#waiting) return;
    const middle = this.#nearest([this.width / 2, this.height / 2], Infinity);
    this.#layOut();
    this.#seat({ glide: false });
    if (!middle) return;
    const [[x, y], { zoom }] = [this.layout.places.get(middle.item.id), this.camera];
    this.camera.pan((middle.x - x) * zoom, (middle.y - y) * zoom);
  }

  /** For a new theme or language. */
  repaint() {
    this.#seat({ glide: false });
  }

  /** Dims all but the documents with the ids `found` by a search or, without one, the selected story or topic. */
  highlight(selection, found) {
    Object.assign(this, { selection, found });
    const { story, topic } = selection;
    const lit = found || story || topic ? new Set() : null;
    for (const point of this.#points.values()) {
      const { item } = point;
      point.lit = found ? found.has(item.id) : story ? item.group === story : !topic || item.topic === topic;
      if (point.lit) lit?.add(item.topic).add(item.group);
    }
    const marked = [...(found ?? []), selection.item?.id];
    this.#emphasis = { lit, hits: marked.filter((id) => this.#points.has(id)), chosen: story };
    this.#invalidate();
  }

  /** Brings the documents with these ids into view. */
  reveal(ids) {
    if (ids.some((id) => this.hierarchy.documents.has(id) && !this.#points.has(id))) this.accept();
    this.#measureRoom();
    this.camera.reveal(ids.map((id) => this.layout.places.get(id)).filter(Boolean));
  }

  get #waiting() {
    return this.hierarchy.documents.size - this.#points.size;
  }

  #layOut() {
    [this.width, this.height] = [this.#stage.clientWidth, this.#stage.clientHeight];
    this.layout = (this.grid ? gridLayout : mapLayout)(this.hierarchy, this.width, this.height);
  }

  /** The story's panel covers the stage's right side or, on a phone, its foot. */
  #measureRoom() {
    const [stage, panel] = [this.#stage, byId("story")].map((node) => node.getBoundingClientRect());
    const [left, top] = [panel.left - stage.left, panel.top - stage.top];
    this.camera.setRoom(left > 1 ? left : this.#stage.clientWidth, top > 1 ? top : this.#stage.clientHeight);
  }

  #resize() {
    this.#measureRoom();
    if (this.width === this.#stage.clientWidth && this.height === this.#stage.clientHeight) return;
    this.#layOut();
    this.#seat({ glide: false });
  }

  /** Gives a point to each document that has a place in the layout. */
  #seat({ glide }) {
    const before = this.#points;
    this.#points = new Map();
    for (const [id, [toX, toY]] of this.layout.places) {
      const item = this.hierarchy.documents.get(id);
      if (!item) continue;
      const { x, y, size } = before.get(id) ?? { x: toX, y: toY, size: 0 };
      const { colour } = item.group ?? item.topic;
      this.#points.set(id, { item, colour, x, y, size, fromX: x, fromY: y, fromSize: size, toX, toY, lit: true });
    }
    this.#leaving = [...before.values()].filter((point) => !this.#points.has(point.item.id));
    this.#began = glide && !calm.matches ? performance.now() : -Infinity;
    this.#progress = 0;
    byId("map-offer").hidden = !this.#waiting;
    fill(byId("map-offer"), say("showNew", this.#waiting));
    this.#labels.set(this.hierarchy, this.layout);
    this.#painter.resize(this.width, this.height);
    this.highlight(this.selection ?? {}, this.found);
    this.#draw(); // at once: a resized canvas is black, and a tooltip may hold a withdrawn title
  }

  #invalidate() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      if (this.layout && this.camera.zoom <= 1) this.accept();
      if (this.layout) this.#draw();
    });
  }

  #locate = (id) => {
    const { x, y } = this.#points.get(id);
    return this.camera.onScreen(x, y);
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
    const radius = (this.radius = square
      ? this.layout.radius * zoom
      : Math.min(MAX_RADIUS, this.layout.radius * zoom ** 0.95));
    const painter = this.#painter;
    const paint = (point, opacity) => {
      const hit = this.found && point.lit;
      const lone = !point.item.group && !hit;
      const size = hit ? Math.max(HIT_RADIUS, radius) : lone && !square ? radius * LONE_SIZE : radius;
      painter.dot(
        point.x * zoom + x,
        point.y * zoom + y,
        size * point.size,
        square,
        point.colour,
        lone ? opacity * LONE_OPACITY : opacity,
      );
    };
    painter.clear();
    for (const point of this.#leaving) paint(point, point.size * DIMMED);
    if (this.#emphasis.lit) for (const point of this.#points.values()) if (!point.lit) paint(point, DIMMED);
    for (const point of this.#points.values()) if (point.lit) paint(point, 1);
    painter.show();
    this.#canvas.ariaBusy = this.#progress < 1;
    this.#labels.place(this.#locate, { width: this.width, height: this.height, zoom, radius }, this.#emphasis);
    this.#placeRing();
    this.#showTip();
  }

  #nearest(place, reach) {
    const { zoom, x: offsetX, y: offsetY } = this.camera;
    const [x, y] = [(place[0] - offsetX) / zoom, (place[1] - offsetY) / zoom];
    let [nearest, least] = [null, (reach / zoom) ** 2];
    for (const point of this.#points.values()) {
      const distance = (point.x - x) ** 2 + (point.y - y) ** 2;
      if (distance < least && (point.lit || !this.found)) [nearest, least] = [point, distance];
    }
    return nearest;
  }

  /** The topic, story or document at a place. A label covers the dots under it. */
  #at(place) {
    return this.#labels.at(place) ?? this.#nearest(place, Math.max(REACH_PIXELS, 1.5 * this.radius))?.item;
  }

  #placeRing() {
    const [ring, id] = [byId("ring"), this.selection.item?.id];
    ring.hidden = !this.#points.has(id);
    if (ring.hidden) return;
    const [x, y] = this.#locate(id);
    ring.style.translate = `${x}px ${y}px`;
    ring.style.setProperty("--radius", `${this.radius + 5}px`);
  }

  #showTip() {
    const subject = this.#pointer && this.#at(this.#pointer);
    this.#canvas.classList.toggle("pointing", Boolean(subject));
    showTip(subject, this.#pointer, this);
  }
}
