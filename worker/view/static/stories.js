// A snapshot, arranged for the tree and the map, and searched.

import { colourOf } from "./colours.js";
import { say } from "./words.js";

const searchable = (text) => text.normalize("NFKC").toLowerCase();

export const nameOf = (story, words = 3) =>
  story.id === null ? say("unassigned") : story.keywords.slice(0, words).join(" · ");

/**
 * `stories` come largest first; the last, with the id null, holds the documents that fit none.
 * A story's `members` are all of its documents, and its `originals` those that are not folded as reprints.
 */
export function indexWindow({ clusters, documents }) {
  const largestFirst = [...clusters].sort((a, b) => b.size - a.size);
  const none = { id: null, keywords: [], representatives: [] };
  const stories = new Map(
    [...largestFirst, none].map((each) => [each.id, { ...each, colour: colourOf(each.id), members: [], originals: [] }]),
  );
  const documentsById = new Map();
  for (const each of documents) {
    each.story = stories.get(each.cluster) ?? stories.get(null);
    each.story.members.push(each);
    each.reprints = null;
    documentsById.set(each.id, each);
  }
  for (const each of documents) {
    const original = documentsById.get(each.duplicate_of);
    each.original = original?.story === each.story && !original.duplicate_of ? original : null;
    if (each.original) (original.reprints ??= []).push(each);
    else each.story.originals.push(each);
  }
  for (const story of stories.values()) {
    const leading = story.representatives.map((id) => documentsById.get(id)).filter((each) => each?.story === story);
    story.originals = [...new Set([...leading.map((each) => each.original ?? each), ...story.originals.reverse()])];
    if (!story.members.length) stories.delete(story.id);
  }
  return { stories, documents, documentsById };
}

/** Documents with every word of the query; all of a story whose keywords alone have them. Null without a query. */
export function search(index, query) {
  const words = searchable(query).split(/\s+/).filter(Boolean);
  if (!words.length) return null;
  const has = (text) => words.every((word) => text.includes(word));
  const found = new Set();
  for (const story of index.stories.values()) {
    const titled = story.members.filter((each) => has((each.words ??= searchable(`${each.title} ${each.source ?? ""}`))));
    const whole = words[0] === story.id || (!titled.length && has(searchable(story.keywords.join(" "))));
    for (const each of whole ? story.members : titled) found.add(each);
  }
  return found;
}
