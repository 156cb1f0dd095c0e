// A topic's colour depends on its id alone, so it is the same for life, and on every screen.

const GOLDEN_ANGLE = 137.508;
const GREY = [140, 144, 152];
const SHADE_STEP = 0.11;

const known = new Map();
const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** [red, green, blue] of any CSS colour. */
export function channels(colour) {
  probe.fillStyle = colour;
  probe.fillRect(0, 0, 1, 1);
  return [...probe.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
}

/** Ids count up. Two irrational steps keep near ids apart in hue or, where hues recur, in lightness. */
export function colourOf(id) {
  if (!id) return GREY;
  const serial = Number(id.replace(/\D/g, ""));
  const lightness = 0.57 + 0.21 * ((serial * Math.SQRT2) % 1);
  if (!known.has(id)) known.set(id, channels(`oklch(${lightness} 0.155 ${(serial * GOLDEN_ANGLE + 115) % 360})`));
  return known.get(id);
}

/** A lighter or darker form of a topic's colour, which tells one of its stories from the next. */
export function shadeOf(colour, id) {
  const hash = [...id].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 1009, 0);
  const step = ((hash % 5) - 2) * SHADE_STEP;
  return colour.map((value) => Math.round(value + step * (step > 0 ? 255 - value : value)));
}

export function tint(node, colour = GREY) {
  node.style.setProperty("--topic", `rgb(${colour.join(" ")})`);
  return node;
}
