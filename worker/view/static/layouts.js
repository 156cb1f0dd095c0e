// Where each document goes in a stage of a given size. Both layouts return pixels, before any zoom.

import { honeycomb } from "./honeycomb.js";

const MARGIN = 44;
const MAX_STRETCH = 2; // t-SNE's distances are loose, so the map may be pulled this far to fill the stage
const STRAYS = 0.07;
const COVERED = 0.2; // roughly the share of the stage that the dots take up
const MAX_SPACING = 17;

const within = (length, place) => Math.max(MAX_SPACING, Math.min(length - MAX_SPACING, place));
const sorted = (places, axis) => Float32Array.from(places.map((each) => each[axis])).sort();
const median = (ordered) => ordered[ordered.length >> 1];

function extent(documents, axis) {
  let [low, high] = [Infinity, -Infinity];
  for (const each of documents) {
    low = Math.min(low, each[axis]);
    high = Math.max(high, each[axis]);
  }
  return { centre: (low + high) / 2, length: high - low || 1 };
}

/**
 * For each story, the member nearest its median, which its label follows: a story in two parts is then named
 * on one of them, not between them. `rise` is how far above that member the story reaches, strays aside.
 */
function anchorsOf(stories, place) {
  const anchors = new Map();
  for (const story of stories.values()) {
    const places = story.members.map(place);
    const [xs, ys] = [sorted(places, 0), sorted(places, 1)];
    const distance = (at) => (places[at][0] - median(xs)) ** 2 + (places[at][1] - median(ys)) ** 2;
    const nearest = places.reduce((best, _, at) => (distance(at) < distance(best) ? at : best), 0);
    const top = ys[Math.floor(places.length * STRAYS)];
    anchors.set(story, { item: story.members[nearest], rise: places[nearest][1] - top });
  }
  return anchors;
}

export function mapLayout({ documents, stories }, width, height) {
  // Documents that fit no story drift far out. They wait at the edge, rather than shrink the rest.
  const assigned = documents.filter((each) => each.story.id !== null);
  const framed = assigned.length > documents.length / 2 ? assigned : documents;
  const [across, down] = [extent(framed, "x"), extent(framed, "y")];
  const margins = 0.2 * Math.min(width, height); // room for the outermost stories to spread
  const fitX = (width - margins) / across.length;
  const fitY = (height - margins) / down.length;
  const [scaleX, scaleY] = [Math.min(fitX, fitY * MAX_STRETCH), Math.min(fitY, fitX * MAX_STRETCH)];
  const project = ({ x, y }) => [
    within(width, width / 2 + (x - across.centre) * scaleX),
    within(height, height / 2 - (y - down.centre) * scaleY),
  ];

  // Seated from each story's middle outwards, a dot keeps its side of the story, and strays come last.
  const queue = [];
  for (const story of stories.values()) {
    const places = story.members.map(project);
    const [x, y] = [median(sorted(places, 0)), median(sorted(places, 1))];
    const lateness = story.id === null ? width + height : 0;
    for (const [at, place] of places.entries()) {
      queue.push({ item: story.members[at], place, turn: lateness + Math.hypot(place[0] - x, place[1] - y) });
    }
  }
  queue.sort((a, b) => a.turn - b.turn);
  const spacing = Math.max(1.5, Math.min(MAX_SPACING, Math.sqrt((COVERED * width * height) / (queue.length || 1))));
  const seat = honeycomb(width, height, spacing);
  const seats = new Map(queue.map(({ item, place }) => [item, seat(place)]));
  const place = (each) => seats.get(each);
  return { square: false, radius: spacing * 0.4 + 0.4, place, anchors: anchorsOf(stories, place) };
}

/** One cell for each document. Cells snake through bands, which keeps every story in one compact piece. */
export function gridLayout({ documents, stories }, width, height) {
  const count = documents.length || 1;
  const [roomX, roomY] = [Math.max(1, width - MARGIN), Math.max(1, height - 2.5 * MARGIN)];
  const rows = Math.max(1, Math.round(Math.sqrt((count * roomY) / roomX)));
  const columns = Math.ceil(count / rows);
  const cell = Math.min(48, roomX / columns, roomY / rows);
  const bands = Math.min(rows, Math.max(1, Math.round(Math.sqrt((1.8 * stories.size * roomY) / roomX))));
  const [left, top] = [(width - cell * (columns - 1)) / 2, (height - cell * (rows - 1)) / 2];

  // Oldest story first: unlike size, age keeps its order from one window to the next.
  const serial = (story) => (story.id === null ? Infinity : Number(story.id.slice(1)));
  const queue = [...stories.values()].sort((a, b) => serial(a) - serial(b)).flatMap((story) => story.members);
  const cells = new Map();
  for (let band = 0; band < bands; band++) {
    const [first, end] = [band, band + 1].map((edge) => Math.round((edge * rows) / bands));
    for (let step = 0; step < columns; step++) {
      const column = band % 2 ? columns - 1 - step : step;
      for (let row = first; row < end && cells.size < queue.length; row++) {
        cells.set(queue[cells.size], [left + column * cell, top + row * cell]);
      }
    }
  }
  const place = (each) => cells.get(each);
  return { square: true, radius: cell * 0.43, place, anchors: anchorsOf(stories, place) };
}
