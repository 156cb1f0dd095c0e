// A saved page's window, which answers what a LiveFeed would ask its server.

import { Hierarchy } from "./hierarchy.js";
import { matcher } from "./matching.js";
import { changedTables } from "./tables.js";

const listOf = (items) => ({ items, total: items.length });
const inOrder = (documents) => documents.toSorted((a, b) => a.moment - b.moment);

export class SavedFeed {
  constructor({ tables, letters }) {
    this.hierarchy = new Hierarchy(changedTables({}, tables));
    this.letters = letters;
  }

  async window() {
    return this.hierarchy;
  }

  async stories() {
    return listOf([...this.hierarchy.stories.values()]);
  }

  async search(query) {
    const matches = matcher(query, this.letters);
    const found = [...this.hierarchy.documents.values()].filter((each) => matches(each.folded));
    const holders = new Set(found.map((each) => each.group));
    const stories = [...this.hierarchy.stories.values()].filter((each) => holders.has(each) || matches(each.folded));
    return { stories: listOf(stories), documents: listOf(inOrder(found).reverse()), ids: found.map((each) => each.id) };
  }

  async story(id) {
    const story = this.hierarchy.stories.get(id);
    return story && { ...story, documents: inOrder(story.members) };
  }
}
