// What is said about one document or story, in the tooltip and on the card of the selection.

import { tint } from "./colours.js";
import { element, fill, webLink } from "./dom.js";
import { nameOf } from "./stories.js";
import { clock, say } from "./words.js";

export const byline = (each) => [each.source, each.published && clock(each.published)].filter(Boolean).join(" · ");

/** Describes the document, or the story if there is none. */
export function describe(node, story, item, { linked = false } = {}) {
  const facts = item
    ? [
        byline(item),
        item.reprints && say("reprints", item.reprints.length),
        story.id && say("confidence", Math.round(100 * item.confidence)),
      ]
    : [
        say("documents", story.members.length),
        story.sources && say("sources", story.sources),
        story.first_seen && say("since", clock(story.first_seen)),
        story.id,
      ];
  fill(
    tint(node, story.colour),
    element("p", "story-name", nameOf(story, item ? 3 : 10)),
    element("p", "title", item ? item.title : story.headline),
    element("p", "facts", facts.filter(Boolean).join(" · ")),
    linked && webLink(item?.url),
  );
}
