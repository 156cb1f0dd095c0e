// The top of a story's page: its headline, who had it first, its sources, and what it was merged from.

import { colourOf, tint } from "./colours.js";
import { byId, element, fill } from "./dom.js";
import { badge, byline, joined, nameOf, sourcesOf } from "./rows.js";
import { whenOf } from "./times.js";
import { say } from "./words.js";

const MOST_SOURCES = 12;
const MOST_MERGED = 3;

/** The largest, each on a line. Most are single documents, which the timeline has anyway. */
function mergedLines(merged) {
  const named = merged.filter((each) => each.headline).toSorted((a, b) => b.size - a.size);
  const lines = named.slice(0, MOST_MERGED).map(({ headline }) => headline);
  const rest = merged.length - lines.length;
  return [...lines, ...(rest ? [say("otherStories", rest)] : [])].map((line) => element("p", "line", line));
}

function factsOf({ size, documents, first, sources, keywords, merged_from: merged = [] }) {
  const earliest = documents.find((each) => each.id === first) ?? documents[0];
  const facts = {
    first: earliest && byline(earliest),
    latestReport: documents.length > 0 && whenOf(documents.at(-1)),
    sources: sourcesOf(sources, MOST_SOURCES),
    keywords: joined(...keywords),
    mergedFrom: merged.length > 0 && element("div", "", ...mergedLines(merged)),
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
