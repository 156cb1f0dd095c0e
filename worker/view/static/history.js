// The feed's recent windows: each story's size, and the events.

const WINDOWS = 30;
const EVENTS = 40;

export class RecentHistory {
  #sizes = [];
  events = []; // newest first

  /** `windows` come oldest first. */
  add(windows) {
    for (const { time, clusters, events } of windows) {
      this.#sizes.push(new Map(clusters.map((each) => [each.id, each.size])));
      this.events.unshift(...events.filter((each) => each.type !== "closed").map((each) => ({ ...each, time })));
    }
    this.#sizes = this.#sizes.slice(-WINDOWS);
    this.events = this.events.slice(0, EVENTS);
  }

  sizesOf(id) {
    const sizes = this.#sizes.map((window) => window.get(id) ?? 0);
    return sizes.some(Boolean) ? sizes : [];
  }
}
