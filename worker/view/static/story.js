// The top of a story's page: its headline, who had it first, its sources, and what it was merged from.

import { colourOf, tint } from "./colours.js";
import { byId, element, fill } from "./dom.js";
import { badge, byline, joined, nameOf } from "./rows.js";
import { whenOf } from "./times.js";
import { number, say } from "./words.js";

const MOST_NAMES = 12;

function some(names, separator) {
  const others = names.length - MOST_NAMES;
  return names.slice(0, MOST_NAMES).join(separator) + (others > 0 ? ` +${number(others)}` : "");
}

function factsOf({ size, documents, first, sources, keywords, merged_from: merged = [] }) {
  const earliest = documents.find((each) => each.id === first) ?? documents[0];
  const facts = {
    first: earliest && byline(earliest),
    latestReport: documents.length > 0 && whenOf(documents.at(-1)),
    sources: some(sources, say("comma")),
    keywords: joined(...keywords),
    mergedFrom: some(
      merged.map((each) => each.headline || each.id),
      " · ",
    ),
    size: size > documents.length ? say("someDocuments", [documents.length, size]) : say("documents", size),
  };
  const terms = Object.entries(facts).filter(([, value]) => value);
  return element(
    "dl",
    "",
    ...terms.flatMap(([word, value]) => [element("dt", "", say(word)), element("dd", "", value)]),
  );
}

/** `story` is undefined until it has come, and null if there is none. A lone document is a story of one. */
export function showStoryHead(story) {
  const heading = (...parts) => Object.assign(element("h2", "", ...parts), { id: "story-headline" });
  if (!story) return fill(byId("story-head"), heading(say(story === null ? "noStory" : "loading")));
  fill(
    tint(byId("story-head"), colourOf(story.topic.id)),
    element("p", "topic-name", nameOf(story.topic, 4)),
    heading(story.breaking && badge("breaking"), story.headline),
    story.size > 1 ? factsOf(story) : element("p", "facts", say("alone")),
  );
}
