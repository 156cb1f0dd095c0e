// Zooming and panning, by wheel, drag, pinch and keys. A place on the screen is `layout * zoom + offset`.

const MAX_ZOOM = 60;
const DRAG_PIXELS = 4;
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Camera {
  zoom = 1;
  x = 0;
  y = 0;
  #pointers = new Map();
  #travelled = 0;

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

  zoomBy(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const zoom = Math.min(MAX_ZOOM, Math.max(1, this.zoom * factor));
    const growth = zoom / this.zoom - 1;
    this.zoom = zoom;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Stops at the layout's edges, so the map cannot be lost. */
  pan(right, down) {
    this.x = Math.min(0, Math.max(this.canvas.clientWidth * (1 - this.zoom), this.x + right));
    this.y = Math.min(0, Math.max(this.canvas.clientHeight * (1 - this.zoom), this.y + down));
    this.moved();
  }

  /** Centres a place of the layout, unless it is in view already. */
  reveal(layoutX, layoutY) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [x, y] = [layoutX * this.zoom + this.x, layoutY * this.zoom + this.y];
    if (x < 0 || x > width || y < 0 || y > height) this.pan(width / 2 - x, height / 2 - y);
  }

  fit() {
    this.zoomBy(0);
  }
}
