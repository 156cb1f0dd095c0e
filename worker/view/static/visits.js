// What is new since the reader last looked at a feed. It goes by the feed's news times, not by any clock.

import { recall, remember } from "./preferences.js";
import { now } from "./times.js";

export class Visit {
  /** `looked` is the newest news time that the reader had been shown before this visit. */
  constructor(feed) {
    this.name = `seen ${location.pathname} ${feed}`;
    this.looked = Number(recall(this.name)) || null;
  }

  /** On a first visit, only what comes after its first sight is new. */
  see(newest) {
    if (!newest || document.hidden) return;
    const seen = Math.min(newest, now());
    this.looked ??= seen;
    remember(this.name, seen);
  }

  isNew(time) {
    return this.looked !== null && Date.parse(time) > this.looked;
  }

  /** As the API's `since`, which includes the time that it is given. */
  get since() {
    return new Date((this.looked ?? now()) + 1000).toISOString();
  }
}
