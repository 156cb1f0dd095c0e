// Where each document goes in a stage of a given size. Both layouts return pixels, before any zoom.

const MARGIN = 44;
const MAX_STRETCH = 1.6; // t-SNE's distances are loose, so the map may be pulled this far to fill the stage
const STRAYS = 0.07;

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
    const [xs, ys] = [0, 1].map((axis) => Float32Array.from(places, (each) => each[axis]).sort());
    const middle = places.length >> 1;
    const distance = (at) => (places[at][0] - xs[middle]) ** 2 + (places[at][1] - ys[middle]) ** 2;
    const nearest = places.reduce((best, _, at) => (distance(at) < distance(best) ? at : best), 0);
    const top = ys[Math.floor(places.length * STRAYS)];
    anchors.set(story, { item: story.members[nearest], rise: places[nearest][1] - top });
  }
  return anchors;
}

export function mapLayout({ documents, stories }, width, height) {
  const [across, down] = [extent(documents, "x"), extent(documents, "y")];
  const fitX = Math.max(1, width - 2 * MARGIN) / across.length;
  const fitY = Math.max(1, height - 2 * MARGIN) / down.length;
  const [scaleX, scaleY] = [Math.min(fitX, fitY * MAX_STRETCH), Math.min(fitY, fitX * MAX_STRETCH)];
  const spacing = Math.sqrt((width * height) / (documents.length || 1));
  const place = ({ x, y }) => [width / 2 + (x - across.centre) * scaleX, height / 2 - (y - down.centre) * scaleY];
  const radius = Math.min(6, Math.max(1.1, 0.75 * spacing ** 0.47));
  return { square: false, radius, place, anchors: anchorsOf(stories, place) };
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
