// Where each document goes in a stage of a given size. Both layouts return pixels, before any zoom.

import { honeycomb } from "./honeycomb.js";

const MARGIN = 44;
const MAX_STRETCH = 2; // t-SNE's distances are loose, so the map may be pulled this far to fill the stage
const SAMPLE = 50; // of a group's members, enough to find its thickest part
const COVERED = 0.24; // roughly the share of the stage that the dots take up
const MAX_SPACING = 20;
const HUDDLE = 0.8; // a story's dots draw this close together, which opens a gap around it

const within = (length, place) => Math.max(MAX_SPACING, Math.min(length - MAX_SPACING, place));
const sorted = (places, axis) => Float32Array.from(places, (each) => each[axis]).sort();
const middleOf = (places) => [0, 1].map((axis) => sorted(places, axis)[places.length >> 1]);

export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return { centre: (low + high) / 2, length: high - low || 1 };
}

/**
 * The id of a member in the thick of a group, which its label follows: a group in two parts is then named on
 * the larger, not between them. `rise` and `fall` are how far that part reaches above and below the member.
 */
export function anchorOf(members, place) {
  const sample = members.filter((_, at) => at % Math.ceil(members.length / SAMPLE) === 0);
  const places = sample.map(place);
  const distances = ([x, y]) => places.map((other) => Math.hypot(other[0] - x, other[1] - y));
  const remoteness = places.map((each) => distances(each).reduce((sum, length) => sum + Math.sqrt(length), 0));
  const best = remoteness.indexOf(Math.min(...remoteness));
  const away = distances(places[best]);
  const reach = 2 * Float32Array.from(away).sort()[away.length >> 1];
  const drops = places.filter((_, at) => away[at] <= reach).map(([, y]) => y - places[best][1]);
  return { id: sample[best].id, rise: -Math.min(...drops), fall: Math.max(...drops) };
}

/** A function from a document to its true place on the stage. */
function projection(documents, width, height) {
  // Documents that fit no topic drift far out. They wait at the edge, rather than shrink the rest.
  const assigned = documents.filter((each) => each.topic.id !== null);
  const framed = assigned.length > documents.length / 2 ? assigned : documents;
  const [across, down] = ["x", "y"].map((axis) => extent(framed.map((each) => each[axis])));
  const margins = 0.24 * Math.min(width, height); // room for the outermost topics to spread
  const fitX = (width - margins) / across.length;
  const fitY = (height - margins) / down.length;
  const [scaleX, scaleY] = [Math.min(fitX, fitY * MAX_STRETCH), Math.min(fitY, fitX * MAX_STRETCH)];
  return ({ x, y }) => [
    within(width, width / 2 + (x - across.centre) * scaleX),
    within(height, height / 2 - (y - down.centre) * scaleY),
  ];
}

/** Each story is one huddle of dots. The largest are seated first, and lone documents in what room is left. */
export function mapLayout({ documents, stories, topics }, width, height) {
  const project = projection([...documents.values()], width, height);
  const spacing = Math.max(1.5, Math.min(MAX_SPACING, Math.sqrt((COVERED * width * height) / (documents.size || 1))));
  const seat = honeycomb(width, height, spacing);
  const places = new Map();
  for (const { members } of [...stories.values()].sort((a, b) => b.members.length - a.members.length)) {
    let home = null;
    const seats = members.map(() => (home ? seat(home) : (home = seat(middleOf(members.map(project))))));
    const mean = [0, 1].map((axis) => seats.reduce((sum, each) => sum + each[axis], 0) / seats.length);
    members.forEach((item, at) =>
      places.set(
        item.id,
        mean.map((centre, axis) => centre + HUDDLE * (seats[at][axis] - centre)),
      ),
    );
  }
  for (const { lone } of topics.values()) for (const item of lone) places.set(item.id, seat(project(item)));
  return { square: false, radius: spacing * 0.4 + 0.3, places };
}

/** One cell for each document. Cells snake through bands, which keeps every topic and story in one piece. */
export function gridLayout({ documents, topics }, width, height) {
  const count = documents.size || 1;
  const [roomX, roomY] = [Math.max(1, width - MARGIN), Math.max(1, height - 2.5 * MARGIN)];
  const rows = Math.max(1, Math.round(Math.sqrt((count * roomY) / roomX)));
  const columns = Math.ceil(count / rows);
  const cell = Math.min(48, roomX / columns, roomY / rows);
  const bands = Math.min(rows, Math.max(1, Math.round(Math.sqrt((1.8 * topics.size * roomY) / roomX))));
  const [left, top] = [(width - cell * (columns - 1)) / 2, (height - cell * (rows - 1)) / 2];

  // Oldest first: unlike size or heat, age keeps its order from one window to the next.
  const serial = (topic) => (topic.id === null ? Infinity : Number(topic.id.slice(1)));
  const byAge = (a, b) => Date.parse(a.first_published) - Date.parse(b.first_published);
  const queue = [...topics.values()]
    .sort((a, b) => serial(a) - serial(b))
    .flatMap(({ stories, lone }) => [...stories.toSorted(byAge).flatMap((story) => story.members), ...lone]);
  const places = new Map();
  for (let band = 0; band < bands; band++) {
    const [first, end] = [band, band + 1].map((edge) => Math.round((edge * rows) / bands));
    for (let step = 0; step < columns; step++) {
      const column = band % 2 ? columns - 1 - step : step;
      for (let down = 0; down < end - first && places.size < queue.length; down++) {
        const row = step % 2 ? end - 1 - down : first + down;
        places.set(queue[places.size].id, [left + column * cell, top + row * cell]);
      }
    }
  }
  return { square: true, radius: cell * 0.43, places };
}
