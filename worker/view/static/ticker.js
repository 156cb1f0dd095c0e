// New, surging, merged and split stories, newest first.
// Names come from the current window only: an older name could hold the words of a withdrawn document.

import { tint } from "./colours.js";
import { arrange, byId, element, fill } from "./dom.js";
import { nameOf } from "./stories.js";
import { clock, say } from "./words.js";

const nodes = new WeakMap(); // kept for each event, so that only a new one slides in

export function showTicker(events, stories, select) {
  const items = [];
  for (const event of events) {
    const named = event.to.map((id) => stories.get(id)).filter(Boolean);
    if (!named.length) continue;
    if (!nodes.has(event)) nodes.set(event, element("li", "", element("button")));
    const button = nodes.get(event).firstChild;
    fill(
      button,
      element("time", "", clock(event.time)),
      ...event.types.map((type) => element("span", `badge ${type}`, say(type))),
      ...named.map((story) => tint(element("span", "story-name", nameOf(story, 2)), story.colour)),
    );
    button.title = [event.from.join(" + "), event.to.join(" + ")].filter(Boolean).join(" → ");
    button.onclick = () => select(named.at(-1));
    items.push(nodes.get(event));
  }
  byId("ticker").dataset.empty = say("noEvents");
  arrange(byId("ticker"), items);
}
