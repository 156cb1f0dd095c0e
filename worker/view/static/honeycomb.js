// Seats dots in a honeycomb, each in the free cell nearest its true place.
// t-SNE piles a tight topic onto a few pixels; seated, every dot can be seen, and a topic's area is its size.

const ROW_HEIGHT = Math.sqrt(3) / 2;
const REACH = 48; // in cells; a dot with no free one this near stays on the pile

// Each row starts half a cell to the right of the one above, so these steps are the same from any cell.
const STEPS = [];
for (let down = -2 * REACH; down <= 2 * REACH; down++) {
  for (let across = -2 * REACH; across <= 2 * REACH; across++) {
    const distance = Math.hypot(across + down / 2, down * ROW_HEIGHT);
    if (distance <= REACH) STEPS.push({ across, down, distance });
  }
}
STEPS.sort((a, b) => a.distance - b.distance);

/** Returns a function from a place to the centre of its seat. Those who ask first sit nearest. */
export function honeycomb(width, height, spacing) {
  const [columns, rows] = [Math.ceil(width / spacing), Math.ceil(height / spacing / ROW_HEIGHT)];
  const taken = new Uint8Array(columns * rows);
  const searched = new Uint16Array(columns * rows); // how many steps from each cell are known to be taken
  return ([x, y]) => {
    const homeRow = Math.round(y / spacing / ROW_HEIGHT);
    const homeAcross = Math.round(x / spacing - homeRow / 2);
    const home = homeRow * columns + homeAcross + (homeRow >> 1);
    while (searched[home] < STEPS.length) {
      const step = STEPS[searched[home]++];
      const row = homeRow + step.down;
      const column = homeAcross + step.across + (row >> 1);
      if (row < 1 || row >= rows - 1 || column < 1 || column >= columns - 2 || taken[row * columns + column]) continue;
      taken[row * columns + column] = 1;
      return [(column + (row & 1) / 2) * spacing, row * ROW_HEIGHT * spacing];
    }
    return [x, y];
  };
}
