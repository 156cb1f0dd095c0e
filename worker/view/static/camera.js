// Zooming and panning, by wheel, drag, pinch and keys. A place on the screen is `layout * zoom + offset`.

import { extent } from "./layouts.js";

const EDGE_PIXELS = 12;
const MAX_ZOOM = 60;
const DRAG_PIXELS = 4;
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Camera {
  zoom = 1;
  x = 0;
  y = 0;
  #pointers = new Map();
  #travelled = 0;
  #room = [1, 1];
  #leastZoom = 1;

  /** `hover` and `pick` get a place on the canvas; `hover` gets nothing when the pointer has left. */
  constructor(canvas, { moved, hover, pick }) {
    this.canvas = canvas;
    this.moved = moved;
    const wheel = (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
    canvas.ondblclick = (event) => this.zoomBy(2, event.offsetX, event.offsetY);
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      canvas.setPointerCapture(event.pointerId);
      if (!this.#pointers.size) this.#travelled = 0;
      this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
    };
    canvas.onpointermove = (event) => {
      if (this.#pointers.has(event.pointerId)) this.#drag(event);
      else hover([event.offsetX, event.offsetY]);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#pointers.delete(event.pointerId);
    canvas.onpointerleave = () => hover(null);
    canvas.onclick = (event) => {
      if (this.#travelled < DRAG_PIXELS) pick([event.offsetX, event.offsetY]);
    };
    canvas.onkeydown = (event) => {
      if (!ARROWS[event.key] || event.altKey) return;
      event.preventDefault();
      this.pan(...ARROWS[event.key]);
    };
  }

  #drag({ pointerId, offsetX: x, offsetY: y }) {
    const [lastX, lastY] = this.#pointers.get(pointerId);
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    this.#pointers.set(pointerId, [x, y]);
    this.#travelled += Math.hypot(x - lastX, y - lastY);
    if (!other) return this.pan(x - lastX, y - lastY);
    const before = Math.hypot(lastX - other[0], lastY - other[1]);
    if (before) this.zoomBy(Math.hypot(x - other[0], y - other[1]) / before, ...other);
  }

  /** The size of the part of the canvas that no panel covers, from its top left corner. */
  setRoom(width, height) {
    this.#room = [width, height];
    this.#leastZoom = Math.min(width / this.canvas.clientWidth, height / this.canvas.clientHeight) || 1;
    this.zoomBy(1);
  }

  zoomBy(factor, x = this.#room[0] / 2, y = this.#room[1] / 2) {
    const zoom = Math.min(MAX_ZOOM, Math.max(this.#leastZoom, this.zoom * factor));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Stops at the layout's edges, so the map cannot be lost. */
  pan(right, down) {
    const bounded = (offset, spare) => (spare > 0 ? spare / 2 : Math.min(0, Math.max(spare, offset)));
    this.x = bounded(this.x + right, this.#room[0] - this.canvas.clientWidth * this.zoom);
    this.y = bounded(this.y + down, this.#room[1] - this.canvas.clientHeight * this.zoom);
    this.moved();
  }

  /** Brings these places of the layout into view, if any is not, and zooms out as far as that takes. */
  reveal(places) {
    const [width, height] = this.#room;
    const inView = ([x, y]) =>
      x > EDGE_PIXELS && x < width - EDGE_PIXELS && y > EDGE_PIXELS && y < height - EDGE_PIXELS;
    if (places.every((place) => inView(this.onScreen(...place)))) return;
    const [across, down] = [0, 1].map((axis) => extent(places.map((place) => place[axis])));
    const fitting = Math.min((width - 4 * EDGE_PIXELS) / across.length, (height - 4 * EDGE_PIXELS) / down.length);
    this.zoomBy(Math.min(1, fitting / this.zoom));
    const [x, y] = this.onScreen(across.centre, down.centre);
    // Towards the middle, but no further than gives them some space.
    const shift = (centre, length, room) => {
      const slack = Math.max(0, (room - length * this.zoom) / 2 - room / 4);
      return Math.max(room / 2 - slack, Math.min(room / 2 + slack, centre)) - centre;
    };
    this.pan(shift(x, across.length, width), shift(y, down.length, height));
  }

  onScreen(x, y) {
    return [x * this.zoom + this.x, y * this.zoom + this.y];
  }

  /** Where it stands. Setting this goes back there. */
  get position() {
    return { zoom: this.zoom, x: this.x, y: this.y };
  }

  set position(position) {
    Object.assign(this, position).zoomBy(1);
  }

  fit() {
    this.zoomBy(0);
  }
}
