// A story's colour depends on its id alone, so it is the same for life, and on every screen.

const GOLDEN_ANGLE = 137.508;
const GREY = [140, 144, 152];

const probe = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** [red, green, blue] of any CSS colour. */
export function channels(colour) {
  probe.fillStyle = colour;
  probe.fillRect(0, 0, 1, 1);
  return [...probe.getImageData(0, 0, 1, 1).data.subarray(0, 3)];
}

/** Ids count up. Two irrational steps keep near ids apart in hue or, where hues recur, in lightness. */
export function colourOf(id) {
  if (id === null) return GREY;
  const serial = Number(id.replace(/\D/g, ""));
  const lightness = 0.57 + 0.21 * ((serial * Math.SQRT2) % 1);
  return channels(`oklch(${lightness} 0.155 ${(serial * GOLDEN_ANGLE + 115) % 360})`);
}

export function tint(node, colour) {
  node.style.setProperty("--story", `rgb(${colour.join(" ")})`);
  return node;
}
