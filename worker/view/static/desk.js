// Holds what the reader has chosen, asks the feed for what that needs, and keeps the panes in step with both.

import { readAddress, writeAddress } from "./address.js";
import { Answers } from "./answers.js";
import { byId } from "./dom.js";
import { LiveFeed } from "./live.js";
import { Panes } from "./panes.js";
import { keyOf } from "./rows.js";
import { askForToken } from "./server.js";
import { showEmpty, showStatus } from "./status.js";
import { Visit } from "./visits.js";
import { say } from "./words.js";

export class Desk {
  address = readAddress();
  topic; // the selected one's id, which is not in the address: it means another after the feed starts again
  withdrawn = new Set(); // the keys of their rows
  #pulse = {};
  #tickerItems = [];
  #cameraBeforeSearch = null;
  #beginning = new Set(); // answers to new questions, which start their lists afresh and are brought into view

  /** `saved` is a saved page's feed; a live page has none. `onPulse` is called after each poll. */
  constructor(saved, onPulse) {
    Object.assign(this, { saved, onPulse, panes: new Panes(this) });
    const { lists } = this.panes;
    const questions = {
      window: () => this.feed.window(),
      front: () =>
        this.feed.stories(this.address.since === "visit" ? this.visit.since : this.address.since, lists.front.appetite),
      results: async () =>
        this.address.q.trim() ? this.feed.search(this.address.q, lists.results.appetite) : undefined,
      story: () => this.#askForStory(),
    };
    this.answers = new Answers(questions, (name) => this.#onAnswer(name));
  }

  /** Starts afresh on the address's feed. */
  open() {
    this.feed?.stop?.();
    this.feed = this.saved ?? new LiveFeed(this.address.feed);
    [this.#pulse, this.visit] = [{}, null];
    byId("search").value = this.address.q;
    this.#clear();
    if (this.saved) this.#renewAll();
    else
      this.feed.follow(
        (pulse) => this.#onNews(pulse),
        (pulse) => this.#onPulse(pulse),
      );
  }

  /** Changes the address. With `replace`, Back passes over the one that it leaves. */
  go(changes, { replace = false } = {}) {
    const address = { ...this.address, ...changes };
    if (Object.keys(changes).some((name) => address[name] !== this.address[name])) writeAddress(address, replace);
    this.arrive(address);
  }

  /** Shows an address that the browser has already. */
  arrive(address) {
    const before = this.address;
    this.address = address;
    if (address.feed !== before.feed) return this.open();
    if (address.since !== before.since) this.#startList("front");
    if (address.q !== before.q) this.#startSearch(before.q);
    if ((address.story || address.document) !== (before.story || before.document)) this.#startList("story");
    this.show();
  }

  /** Selects a `topic`, or a `story` with or without a `document`, and brings it into view in the other panes. */
  choose({ topic, story = "", document = "" }, { from, quietly } = {}) {
    if (topic && !this.panes.hierarchy.topics.has(topic)) return this.panes.tell("noTopicNow");
    const listed = from === "tree" || this.address.pane === "map";
    const leaving = topic !== undefined && !listed ? { pane: "topics", q: "" } : {};
    const browsing = quietly && (this.address.story || topic !== undefined);
    this.topic = topic;
    this.panes.tell();
    this.go({ story, document, ...leaving }, { replace: browsing || from === "story" });
    if (from !== "story") this.panes.revealInTimeline();
    if (from !== "tree" && this.panes.current === "tree") this.panes.revealInTree();
    this.panes.revealOnMap();
  }

  show() {
    this.panes.show();
    const hierarchy = this.answers.get("window");
    if (this.saved) return showEmpty(hierarchy?.documents.size === 0 ? [say("noDocuments")] : []);
    this.panes.ticker.show(this.#tickerItems);
    showStatus(this.#pulse, this.address.feed, hierarchy);
  }

  /** A failure is left to the next poll, which asks again and says what is wrong. */
  renew(name) {
    if (this.saved || this.visit) this.answers.renew(name).catch(() => this.feed.retry());
  }

  /** What is new is counted from what the reader has seen by now. */
  startVisit() {
    if (this.saved || !this.address.feed) return;
    this.visit = new Visit(this.address.feed);
    if (this.address.since === "visit") this.feed.retry();
  }

  #clear() {
    this.answers.forget("window", "front", "results", "story");
    [this.topic, this.#tickerItems, this.#cameraBeforeSearch] = [undefined, [], null];
    this.#beginning = new Set(["window", "results", "story"]);
    this.withdrawn.clear();
    for (const list of Object.values(this.panes.lists)) list.reset();
    this.show();
  }

  #startList(name) {
    if (name !== "results" || !this.address.q) this.answers.forget(name); // or each keystroke would flicker
    this.panes.lists[name].reset();
    this.#beginning.add(name);
    this.renew(name);
  }

  /** The other lists wait under the results, so only the map must be put back afterwards. */
  #startSearch(earlier) {
    const { camera } = this.panes.map;
    if (byId("search").value !== this.address.q) byId("search").value = this.address.q;
    if (!earlier) this.#cameraBeforeSearch = camera.position;
    else if (!this.address.q && this.#cameraBeforeSearch) camera.position = this.#cameraBeforeSearch;
    this.#startList("results");
  }

  /** A selected document is followed into whichever story it is in now. One that is alone may be in no archive. */
  async #askForStory() {
    const { item } = this.panes.selection;
    const id = item?.story ?? this.address.story;
    if (!id && !this.address.document) return undefined;
    const alone = item && { id, topic: item.topic, headline: item.title, size: 1, documents: [item] };
    return (id && (await this.feed.story(id))) || alone || null;
  }

  #onAnswer(name) {
    const answer = this.answers.get(name);
    if (name === "window") this.visit?.see(answer?.newest);
    if (name === "story" && answer?.id && answer.id !== this.address.story) {
      if (this.address.story) this.panes.tell(this.address.document ? "wasMoved" : "wasMerged");
      writeAddress((this.address = { ...this.address, story: answer.id }), true);
      this.#beginning.add(name);
    }
    const begins = answer !== undefined && this.#beginning.delete(name);
    if (begins) this.panes.lists[name]?.reset();
    this.show();
    if (!begins) return;
    if (name === "story") this.panes.revealInTimeline();
    if (name === "results") this.panes.map.reveal(answer.ids);
    if (name === "window") this.panes.revealOnMap();
    if (name === "window" && this.panes.current === "tree") this.panes.revealInTree();
  }

  /** The small answers come first. A selected document's story is known only from the window. */
  async #renewAll() {
    const failures = [];
    const renew = (name) => this.answers.renew(name).catch((error) => failures.push(error));
    const followsWindow = Boolean(this.address.document);
    await Promise.all([renew("front"), followsWindow || renew("story")]);
    await Promise.all([renew("results"), renew("window").then(() => followsWindow && renew("story"))]);
    if (failures.length) throw failures[0];
  }

  async #onNews({ feed, continued, withdrawn, ticker }) {
    if (!this.address.feed) writeAddress((this.address = { ...this.address, feed }), true);
    if (!continued) {
      this.#clear();
      this.panes.tell("restarted");
    }
    if (withdrawn.length || !this.visit) this.answers.edition++;
    this.visit ??= new Visit(feed);
    for (const id of withdrawn) this.withdrawn.add(keyOf("document", id));
    if (withdrawn.includes(this.address.document)) this.panes.tell("wasWithdrawn");
    this.#tickerItems = ticker ?? this.#tickerItems;
    await this.#renewAll();
  }

  #onPulse(pulse) {
    const signedOut = pulse.trouble === "noToken";
    if (signedOut && this.#pulse.trouble !== "noToken") {
      this.#clear();
      this.panes.tell();
      if (!byId("sign-in").open) askForToken();
    }
    this.#pulse = pulse;
    showStatus(pulse, this.address.feed, this.answers.get("window"));
    this.onPulse(pulse);
  }
}
