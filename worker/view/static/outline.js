// A list of rows that open to further rows, and that keep their order while they are read.
//
// It shows nodes: {key, kind, colour, content(), target?, children?(), total?, open?}. A new window changes what the
// rows say, but rows come, go and move only when the reader takes up the offer of them.
// Focus stays on the list itself and points at a row, so a new window never takes it away.

import { tint } from "./colours.js";
import { arrange, element, fill } from "./dom.js";
import { say } from "./words.js";

const FIRST_PAGE = 25;

const lastOf = (path) => path.slice(path.lastIndexOf("\0") + 1);

let rowSerial = 0;

export class Outline {
  #root = { children: () => [] };
  #held = new Map(); // for the path of each open row, the `nodes` shown under it, and the `size` of its page
  #closed = new Set(); // paths that would start open, and that the reader has closed
  #rows = [];
  #elements = new Map();
  #cursor = null;
  #offer = element("button");
  #waiting = [];

  /**
   * `choose(target, quietly)` is called for the row that the reader picks, and `extend()` when more rows are asked for.
   * Until the list has `fillTo` rows, new ones are added at its end, where they move nothing.
   */
  constructor(pane, { choose, extend, fillTo = 1 }) {
    Object.assign(this, { pane, list: pane.querySelector("[role=tree]"), choose, extend, fillTo });
    pane.append(element("div", "offer", this.#offer));
    this.#offer.onclick = () => this.#takeOffer();
    this.list.onclick = ({ target }) => {
      const row = this.#rows.find((each) => each.element.contains(target));
      const dragged = !getSelection().isCollapsed && this.list.contains(getSelection().anchorNode);
      if (row && !dragged && !target.closest("a")) this.#activate(row);
    };
    this.list.onkeydown = (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && this.#press(event.key)) event.preventDefault();
    };
    this.reset();
  }

  /** How many nodes of one list it could show after the next "more". */
  get appetite() {
    return 2 * Math.max(...[...this.#held.values()].map((each) => each.size));
  }

  reset() {
    this.#held = new Map([["", { nodes: [], size: FIRST_PAGE }]]);
    this.#closed.clear();
    this.#cursor = null;
    this.show({ children: () => [] });
    this.pane.scrollTop = 0;
  }

  /**
   * A node that is no longer listed stays as it was, unless `root.edition` has risen since: then its words may be
   * a withdrawn document's, and `root.erase(node)` takes its place.
   */
  show(root, selected, emptyText = "") {
    this.#root = root;
    this.selected = selected;
    this.list.dataset.empty = emptyText;
    this.steady(() => this.#render());
  }

  /** Makes a change, and scrolls so that the row being read stays where it is on the screen. */
  steady(change) {
    const { top, bottom } = this.pane.getBoundingClientRect();
    const topOf = (row) => row.element.getBoundingClientRect().top;
    const cursor = this.#rows.find((row) => row.path === this.#cursor && topOf(row) >= top && topOf(row) < bottom);
    const anchor = cursor ?? (this.pane.scrollTop > 0 && this.#rows.find((row) => topOf(row) >= top));
    const before = anchor && topOf(anchor);
    change();
    if (anchor && anchor.element.isConnected) this.pane.scrollTop += topOf(anchor) - before;
  }

  /** Lets every row take its place, and marks those that are new. */
  accept() {
    const arrivals = this.#waiting;
    this.steady(() => this.#render({ accepting: true }));
    for (const path of arrivals) this.#elements.get(path)?.classList.add("arrived");
    return arrivals;
  }

  /** Opens the rows with these keys, each under the one before, and scrolls to the last. */
  reveal(keys) {
    let [path, node] = ["", this.#root];
    for (const key of keys) {
      const fresh = node.children?.() ?? [];
      if (!(node = fresh.find((each) => each.key === key))) break;
      if (!this.#held.has(path)) this.#held.set(path, { nodes: fresh.slice(0, FIRST_PAGE), size: FIRST_PAGE });
      const { nodes } = this.#held.get(path);
      if (!nodes.some((each) => each.key === key)) nodes.push(node);
      this.#cursor = path += `\0${key}`;
    }
    this.#render();
    this.#scrollTo(this.#cursor);
  }

  #takeOffer() {
    const [first] = this.accept();
    if (first) this.#scrollTo(first);
    this.list.focus({ preventScroll: true });
  }

  #scrollTo(path) {
    this.#elements.get(path)?.scrollIntoView({ block: "nearest" });
  }

  /** The nodes to show under an open row: those that it showed before, each as it is now. */
  #hold(parent, fresh, accepting) {
    const held = this.#held.get(parent.path);
    const { edition, erase } = this.#root;
    const current = new Map(fresh.map((node) => [node.key, Object.assign(node, { edition })]));
    const known = new Set(held.nodes.map((node) => node.key));
    const page = fresh.slice(0, held.size);
    const arrivals = page.filter((node) => !known.has(node.key));
    if (accepting) {
      const beingRead = (node) => `${this.#cursor}\0`.startsWith(`${parent.path}\0${node.key}\0`);
      held.nodes = [...page, ...fresh.slice(held.size).filter(beingRead)];
    } else {
      held.nodes = held.nodes.map((node) => current.get(node.key) ?? (node.edition === edition ? node : erase(node)));
      if (held.nodes.length < (parent.level ? 1 : this.fillTo)) held.nodes.push(...arrivals);
      else this.#waiting.push(...arrivals.map((node) => `${parent.path}\0${node.key}`));
    }
    this.outdated ||= page.some((node, at) => node.key !== held.nodes[at]?.key);
    this.outdated ||= held.nodes.some((node) => !current.has(node.key));
    const shown = held.nodes.filter((node) => current.has(node.key)).length;
    return { nodes: held.nodes, rest: fresh.length > held.size ? (parent.node.total ?? fresh.length) - shown : 0 };
  }

  *#below(parent, accepting) {
    const { nodes, rest } = this.#hold(parent, parent.node.children(), accepting);
    const level = parent.level + 1;
    for (const node of nodes) {
      const row = { path: `${parent.path}\0${node.key}`, node, level, parent };
      if (node.open && !this.#closed.has(row.path)) this.#open(row);
      yield row;
      if (node.children && this.#held.has(row.path)) yield* this.#below(row, accepting);
    }
    const more = { kind: "more", colour: parent.node.colour, content: () => [say("more", rest)] };
    if (rest > 0) yield { path: `${parent.path}\0more`, node: more, level, parent };
  }

  #render({ accepting = false } = {}) {
    [this.#waiting, this.outdated] = [[], false];
    this.#rows = [...this.#below({ path: "", node: this.#root, level: 0 }, accepting)];
    for (const row of this.#rows) {
      const { path, node, level } = row;
      row.element =
        this.#elements.get(path) ?? Object.assign(element("div"), { id: `row-${rowSerial++}`, role: "treeitem" });
      fill(tint(row.element, node.colour), ...node.content());
      row.element.dataset.kind = node.kind;
      row.element.ariaLevel = level;
      row.element.ariaSelected = lastOf(path) === this.selected;
      row.element.ariaExpanded = node.children ? this.#held.has(path) : null;
      row.element.classList.toggle("cursor", path === this.#cursor);
    }
    this.#elements = new Map(this.#rows.map((row) => [row.path, row.element]));
    // What is out of sight is not kept, so that it cannot come back after a withdrawal.
    for (const path of this.#held.keys()) if (path && !this.#elements.has(path)) this.#held.delete(path);
    arrange(this.list, [...this.#elements.values()]);
    this.list.setAttribute("aria-activedescendant", this.#elements.get(this.#cursor)?.id ?? "");
    this.#offer.hidden = !this.outdated;
    this.#offer.classList.toggle("quiet", !this.#waiting.length);
    fill(this.#offer, this.#waiting.length ? say("showNew", this.#waiting.length) : say("reorder"));
  }

  #open({ path, node }) {
    if (node.children && !this.#held.has(path)) this.#held.set(path, { nodes: [], size: FIRST_PAGE });
  }

  #close({ path }) {
    this.#closed.add(path);
    return this.#held.delete(path);
  }

  #showMore(row) {
    const [held, place] = [this.#held.get(row.parent.path), this.#rows.indexOf(row)];
    const known = new Set(held.nodes.map((node) => node.key));
    const next = row.parent.node.children().slice(held.size, (held.size *= 2));
    held.nodes.push(...next.filter((node) => !known.has(node.key)));
    this.#render();
    this.#moveTo(this.#rows[place]);
    this.extend?.();
  }

  /** A click opens a row, and a second one closes it. */
  #activate(row) {
    if (row.node.kind === "more") return this.#showMore(row);
    const again = row.path === this.#cursor || !row.node.target;
    if (!(again && this.#close(row))) this.#open(row);
    this.#moveTo(row, false);
  }

  #moveTo(row, quietly = true) {
    if (!row?.path) return;
    this.#cursor = row.path;
    this.#render();
    this.#scrollTo(row.path);
    if (row.node.target) this.choose(row.node.target, quietly);
  }

  /** Returns whether the key is one of the list's. */
  #press(key) {
    const at = this.#rows.findIndex((row) => row.path === this.#cursor);
    const row = this.#rows[at];
    const last = this.#rows.length - 1;
    const place = { ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: last }[key];
    if (place !== undefined) this.#moveTo(this.#rows[Math.max(0, Math.min(last, place))]);
    else if (key === "n") this.#takeOffer();
    else if (!row) return false;
    else if (key === "ArrowLeft") this.#moveTo(this.#close(row) ? row : row.parent);
    else if (key === "ArrowRight" && this.#held.has(row.path)) this.#moveTo(this.#rows[at + 1]);
    else if (key === "Enter" && row.element.querySelector("a")) row.element.querySelector("a").click();
    else if (key === "ArrowRight" || key === "Enter" || key === " ") this.#activate(row);
    else return false;
    return true;
  }
}
