// What each kind of row in the tree shows.

import { byline } from "./details.js";
import { element, webLink } from "./dom.js";
import { nameOf } from "./stories.js";
import { number, say } from "./words.js";

const SVG = "http://www.w3.org/2000/svg";

/** Drawn from zero, so that a steady story looks steady. */
function sparkline(sizes) {
  if (sizes.length < 3) return null;
  const top = Math.max(...sizes);
  const points = sizes.map((size, at) => `${(48 * at) / (sizes.length - 1)},${15 - (14 * size) / top}`);
  const chart = document.createElementNS(SVG, "svg");
  chart.setAttribute("viewBox", "0 0 48 16");
  chart.setAttribute("aria-hidden", "true");
  chart.appendChild(document.createElementNS(SVG, "polygon")).setAttribute("points", `0,16 ${points.join(" ")} 48,16`);
  chart.appendChild(document.createElementNS(SVG, "polyline")).setAttribute("points", points.join(" "));
  return chart;
}

/** `sizes` are the story's in the recent windows; there are none in a saved page, which has no trend. */
export function storyRow(story, matches, sizes) {
  const growth = sizes.length > 1 && story.growth;
  const size = number(story.members.length);
  return [
    element(
      "span",
      "name",
      story.surging && element("span", "badge surging", say("surging")),
      nameOf(story, 4),
    ),
    growth && element("span", growth > 0 ? "trend up" : "trend", `${growth > 0 ? "▲" : "▼"}${number(Math.abs(growth))}`),
    element("span", "size", matches === null ? size : `${number(matches)} / ${size}`),
    story.headline && element("span", "headline", story.headline),
    sparkline(sizes),
  ];
}

export function documentRow(item) {
  const link = webLink(item.url, "↗");
  if (link) link.tabIndex = -1; // the tree is one tab stop, and Enter follows the link
  const facts = byline(item);
  return [
    element("span", "title", item.title),
    link,
    (facts || item.reprints) &&
      element("span", "facts", item.reprints && element("span", "badge", say("reprints", item.reprints.length)), facts),
  ];
}
