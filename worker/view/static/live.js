// A feed on the page's server. Each poll stands alone, so reconnecting is only the next poll.

import { Hierarchy } from "./hierarchy.js";
import { ask } from "./server.js";
import { changedTables } from "./tables.js";
import { setServerTime } from "./times.js";

const POLL_MILLISECONDS = 700;
const TYPING_MILLISECONDS = 120; // a query that changes this soon is not sent
const LONGEST_PAGE = 500; // the API's limit
const TROUBLES = { 401: "noToken", 503: "noRedis" };

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
const untilShown = () => new Promise((done) => document.addEventListener("visibilitychange", done, { once: true }));
const nullIfUnknown = (error) => (error.cause === 404 ? null : Promise.reject(error));

export class LiveFeed {
  #position = "";
  #window = { version: "" };
  #lastQuery = "";
  #behind = true;
  #stopped = false;

  /** Without a name, it is the server's own feed, whose name comes with the first poll. */
  constructor(name) {
    this.name = name;
  }

  /**
   * Polls while the tab can be seen. Awaits `onNews(pulse)` when there is something to fetch, and again after
   * the next poll if that fails. Calls `onPulse(pulse)`, or `onPulse({trouble})`, after each poll.
   */
  async follow(onNews, onPulse) {
    while (!this.#stopped) {
      const pulse = await this.#poll(onNews).catch(({ cause, message }) => {
        this.retry();
        if (cause === 401) this.#position = ""; // the page is cleared, and will need everything again
        return { trouble: TROUBLES[cause] ?? "noServer", reason: cause === 400 ? message : null };
      });
      if (!this.#stopped) onPulse(pulse);
      await pause(POLL_MILLISECONDS);
      if (document.hidden) await untilShown();
    }
  }

  stop() {
    this.#stopped = true;
  }

  /** Makes the next poll count as news. */
  retry() {
    this.#behind = true;
  }

  async #poll(onNews) {
    const pulse = await ask("page/pulse", { feed: this.name, after: this.#position });
    this.name = pulse.feed;
    setServerTime(pulse.now);
    const news = this.#behind || pulse.position !== this.#position || pulse.version !== this.#window.version;
    this.#behind = false;
    if (news && !this.#stopped) await onNews(pulse);
    this.#position = pulse.position;
    return pulse;
  }

  async window() {
    const base = this.#window;
    const { version, time, whole, tables } = await ask("page/window", { feed: this.name, base: base.version });
    this.#window = { version, tables: changedTables(whole ? {} : base.tables, tables) };
    return Object.assign(new Hierarchy(this.#window.tables), { time });
  }

  #path(...parts) {
    return ["api", "feeds", this.name, ...parts].map(encodeURIComponent).join("/");
  }

  /** The first `limit` items of one of the API's lists, and how many there are in all. */
  async #list(name, query, limit) {
    let page = await ask(this.#path(name), { ...query, limit: Math.min(LONGEST_PAGE, limit) }).catch(nullIfUnknown);
    if (!page) return { items: [], total: 0 };
    const items = page[name];
    while (page.next && items.length < limit) {
      page = await ask(new URL(page.next, new URL(this.#path(name), location.href)));
      items.push(...page[name]);
    }
    return { items, total: page.total };
  }

  stories(since, limit) {
    return this.#list("stories", { since }, limit);
  }

  /** The archive's stories and documents that match, and the `ids` of all those in the window. */
  async search(match, limit) {
    this.#lastQuery = match;
    await pause(TYPING_MILLISECONDS);
    if (match !== this.#lastQuery) return undefined;
    const [stories, documents, ids] = await Promise.all([
      this.#list("stories", { match, lone: "false" }, limit),
      this.#list("documents", { match }, limit),
      ask("page/matches", { feed: this.name, match }),
    ]);
    return { stories, documents, ids };
  }

  /** A merged story's id leads to its heir. */
  async story(id) {
    const story = await ask(this.#path("stories", id)).catch(nullIfUnknown);
    return story && { ...story, topic: { id: story.cluster, keywords: story.topic } };
  }
}
