// The nodes that outlines show: what the row of a topic, a story and a document says, and what it opens to.

import { colourOf } from "./colours.js";
import { element, webLink } from "./dom.js";
import { age, whenOf } from "./times.js";
import { number, say } from "./words.js";

const NAMED_SOURCES = 2;

export const keyOf = (kind, id) => `${kind} ${id}`;
export const joined = (...facts) => facts.filter(Boolean).join(" · ");
export const badge = (word, value) => element("span", `badge ${word}`, say(word, value));
export const byline = (item) => joined(whenOf(item), item.source);
export const nameOf = (topic, words) =>
  !topic.keywords.length ? say("noTopic") : joined(...topic.keywords.slice(0, words));

export function sourcesOf(sources, most) {
  return (
    sources.slice(0, most).join(say("comma")) + (sources.length > most ? ` +${number(sources.length - most)}` : "")
  );
}

export function storyFacts({ size, sources, last_published }) {
  return joined(age(last_published), say("documents", size), sourcesOf(sources, NAMED_SOURCES));
}

/** Bars from zero, so that a steady story looks steady. */
function trendChart(counts) {
  if (!counts) return null;
  const top = Math.max(1, ...counts);
  const bars = counts.map((count) => {
    const bar = element("i");
    bar.style.height = `${Math.round((100 * count) / top)}%`;
    return bar;
  });
  return Object.assign(element("span", "trend", ...bars), { title: say("trend"), ariaHidden: true });
}

/** The original that a document is folded under, if it is a reprint of another of these. */
export function originalOf(item, documentsById) {
  const original = documentsById.get(item.duplicate_of);
  return original && !documentsById.has(original.duplicate_of) ? original : null;
}

/** Makes nodes for one window. `visit` says what is new. */
export class Nodes {
  constructor(hierarchy, visit) {
    Object.assign(this, { hierarchy, visit });
  }

  document(item, { reprints, first } = {}) {
    const content = () => {
      const link = webLink(item.url);
      if (link) link.tabIndex = -1; // a list is one tab stop, and Enter follows the link
      const marks = [first && badge("first"), this.visit?.isNew(item.time) && badge("new")];
      const folded = reprints && badge("reprints", reprints.length);
      return [element("span", "title", item.title), link, element("span", "facts", ...marks, folded, byline(item))];
    };
    return {
      key: keyOf("document", item.id),
      kind: "document",
      colour: this.hierarchy.documents.get(item.id)?.topic.colour,
      target: { story: item.story ?? "", document: item.id },
      content,
      children: reprints && (() => reprints.map((each) => this.document(each))),
    };
  }

  /** Newest first, with reprints folded under their originals. `first` is the id of a story's earliest. */
  documents(items, first) {
    const documentsById = new Map(items.map((each) => [each.id, each]));
    const reprints = new Map();
    const originals = items.filter((item) => {
      const original = originalOf(item, documentsById);
      if (original) reprints.set(original, [...(reprints.get(original) ?? []), item]);
      return !original;
    });
    const newestFirst = originals.reverse().sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
    return newestFirst.map((item) => this.document(item, { reprints: reprints.get(item), first: item.id === first }));
  }

  story(story) {
    const isNew = (time) => this.visit?.isNew(time);
    const content = () => [
      element(
        "span",
        "headline",
        story.breaking && badge("breaking"),
        isNew(story.last_published) && badge(isNew(story.first_published) ? "new" : "updated"),
        story.headline,
      ),
      element("span", "facts", storyFacts(story)),
      trendChart(story.members ? this.hierarchy.trend(story.members) : this.#hourly(story)),
    ];
    const target = { story: story.id, document: "" };
    return { key: keyOf("story", story.id), kind: "story", colour: colourOf(story.cluster), target, content };
  }

  /** The API's trend ends with the story's last report. This one, in steps of two hours, ends with the feed's. */
  #hourly({ trend, last_published }) {
    const hourOf = (moment) => Math.floor(moment / 3600_000);
    const quiet = Math.max(0, hourOf(this.hierarchy.newest) - hourOf(Date.parse(last_published)));
    const count = (hour) => trend[hour + quiet] ?? 0;
    return Array.from({ length: trend.length / 2 }, (_, step) => count(2 * step) + count(2 * step + 1));
  }

  topic(topic) {
    const content = () => [
      element("span", "name", topic.surging && badge("surging"), nameOf(topic, 4)),
      element("span", "facts", joined(say("stories", topic.stories.length), say("documents", topic.members.length))),
      trendChart(this.hierarchy.trend(topic.members)),
    ];
    const opening = (story) => ({ ...this.story(story), children: () => this.documents(story.members, story.first) });
    const lone = { ...this.group("lone", topic.lone.length, () => this.documents(topic.lone)), colour: topic.colour };
    return {
      key: keyOf("topic", topic.id),
      kind: "topic",
      colour: topic.colour,
      target: { topic: topic.id },
      content,
      children: () => topic.stories.map(opening).concat(topic.lone.length ? lone : []),
    };
  }

  /** A heading that counts what it opens to. */
  group(word, total, children) {
    return { key: word, kind: "group", content: () => [say(word, total)], children };
  }
}

/** What stands in the place of a row whose words may be a withdrawn document's. */
export function erased({ key, kind, colour }, withdrawn) {
  return { key, kind, colour, content: () => [element("span", "erased", say(withdrawn ? "withdrawn" : "unlisted"))] };
}
