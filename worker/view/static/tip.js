// What is said about the topic, story or document under the pointer.

import { tint } from "./colours.js";
import { byId, element, fill } from "./dom.js";
import { byline, joined, nameOf, storyFacts } from "./rows.js";
import { say } from "./words.js";

function linesOf(subject) {
  if (subject.stories) return [nameOf(subject, 8), subject.headline, say("documents", subject.members.length)];
  if (subject.members) return [nameOf(subject.topic, 3), subject.headline, storyFacts(subject)];
  const kin = subject.group && say("oneOf", subject.group.size);
  return [nameOf(subject.topic, 3), subject.title, joined(byline(subject), kin)];
}

/** Without a subject it is emptied and hidden. */
export function showTip(subject, pointer, { width, height }) {
  const tip = byId("tip");
  tip.hidden = !subject;
  if (!subject) return fill(tip);
  const [topic, title, facts] = linesOf(subject);
  tint(tip, (subject.topic ?? subject).colour);
  fill(tip, element("p", "topic-name", topic), element("p", "title", title), element("p", "facts", facts));
  const [x, y] = pointer;
  const left = Math.max(4, Math.min(x + 14, width - tip.offsetWidth - 4));
  const top = y + 18 + tip.offsetHeight < height ? y + 18 : y - 12 - tip.offsetHeight;
  tip.style.translate = `${left}px ${top}px`;
}
