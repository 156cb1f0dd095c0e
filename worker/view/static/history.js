// The feed's recent windows: each story's size, and the events.

const WINDOWS = 30;
const EVENTS = 40;

/** A story that is new and surging at once is one piece of news, with two types. */
function newsOf(events, time) {
  const news = new Map();
  for (const { type, from, to } of events) {
    if (type === "closed") continue;
    if (!news.has(to.join())) news.set(to.join(), { types: [], from, to, time });
    news.get(to.join()).types.push(type);
  }
  return news.values();
}

export class RecentHistory {
  #sizes = [];
  events = []; // newest first

  /** `windows` come oldest first. */
  add(windows) {
    for (const { time, clusters, events } of windows) {
      this.#sizes.push(new Map(clusters.map((each) => [each.id, each.size])));
      this.events.unshift(...newsOf(events, time));
    }
    this.#sizes = this.#sizes.slice(-WINDOWS);
    this.events = this.events.slice(0, EVENTS);
  }

  sizesOf(id) {
    const sizes = this.#sizes.map((window) => window.get(id) ?? 0);
    return sizes.some(Boolean) ? sizes : [];
  }
}
