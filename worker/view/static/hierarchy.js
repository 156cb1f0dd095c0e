// A window's documents, arranged in their stories and topics.

import { colourOf, shadeOf } from "./colours.js";
import { rowsOf } from "./tables.js";

const TREND_STEPS = 12;
const TREND_MILLISECONDS = 24 * 3600_000;
const EARLY_SHARE = 0.02; // a few old dates must not squeeze all the others into the last step

/**
 * `topics` come largest first; the last, with the id null, holds the documents that fit none. `stories` come
 * hottest first. Both have `members`, their documents in the window, and a topic has `stories` and `lone` documents.
 * Each document gains its `topic`, and its `group`: its story, unless it is alone.
 */
export class Hierarchy {
  constructor(tables = {}) {
    const topics = new Map();
    for (const row of [...rowsOf(tables.topics), { id: null, keywords: [] }]) {
      topics.set(row.id, { ...row, colour: colourOf(row.id), members: [], stories: [], lone: [] });
    }
    const topicOf = (row) => topics.get(row.cluster) ?? topics.get(null);
    this.stories = new Map();
    for (const story of rowsOf(tables.stories)) {
      Object.assign(story, { topic: topicOf(story), colour: shadeOf(topicOf(story).colour, story.id), members: [] });
      story.topic.stories.push(story);
      this.stories.set(story.id, story);
    }
    this.documents = new Map();
    for (const item of rowsOf(tables.documents)) {
      item.group = this.stories.get(item.story);
      item.topic = item.group?.topic ?? topicOf(item);
      item.moment = Date.parse(item.time) || 0;
      item.topic.members.push(item);
      (item.group?.members ?? item.topic.lone).push(item);
      this.documents.set(item.id, item);
    }
    const rank = (topic) => (topic.id === null ? 0 : topic.members.length);
    this.topics = new Map(
      [...topics].filter(([, each]) => each.members.length).sort((a, b) => rank(b[1]) - rank(a[1])),
    );

    const moments = Float64Array.from(this.documents.values(), (each) => each.moment).sort();
    this.newest = moments.at(-1) ?? 0;
    this.span = Math.min(TREND_MILLISECONDS, this.newest - moments[Math.floor(EARLY_SHARE * moments.length)]);
  }

  /** How many of these documents came in each step of the window's last day, or null if time tells nothing. */
  trend(members) {
    if (!(this.span > 0)) return null;
    const counts = Array(TREND_STEPS).fill(0);
    for (const { moment } of members) {
      const back = Math.floor((TREND_STEPS * (this.newest - moment)) / this.span);
      if (back < TREND_STEPS) counts[TREND_STEPS - 1 - back]++;
    }
    return counts;
  }
}
