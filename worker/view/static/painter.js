// Draws dots straight into pixels. Without a graphics card, canvas paths are too slow for a large window.

import { channels } from "./colours.js";

export class Painter {
  constructor(canvas) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { alpha: false });
  }

  /** Also takes the theme's background afresh. */
  resize(width, height) {
    this.scale = Math.min(2, devicePixelRatio);
    const [across, down] = [width, height].map((length) => Math.max(1, Math.round(length * this.scale)));
    if (this.image?.width !== across || this.image?.height !== down) {
      Object.assign(this.canvas, { width: across, height: down });
      this.image = new ImageData(across, down);
    }
    const background = channels(getComputedStyle(this.canvas).backgroundColor);
    this.background = new Uint32Array(Uint8Array.of(...background, 255).buffer)[0];
  }

  clear() {
    new Uint32Array(this.image.data.buffer).fill(this.background);
  }

  /** A disc or a square with a soft edge one pixel wide, so that it moves by less than a pixel too. */
  dot(centreX, centreY, radius, square, colour, opacity) {
    const { data, width, height } = this.image;
    const x = centreX * this.scale - 0.5;
    const y = centreY * this.scale - 0.5;
    const reach = radius * this.scale + 0.5;
    const left = Math.max(0, Math.ceil(x - reach));
    const right = Math.min(width - 1, Math.floor(x + reach));
    const bottom = Math.min(height - 1, Math.floor(y + reach));
    const red = colour[0];
    const green = colour[1];
    const blue = colour[2];
    for (let row = Math.max(0, Math.ceil(y - reach)); row <= bottom; row++) {
      const dy = Math.abs(row - y);
      for (let column = left, at = 4 * (row * width + left); column <= right; column++, at += 4) {
        const dx = Math.abs(column - x);
        const depth = reach - (square ? (dx > dy ? dx : dy) : Math.sqrt(dx * dx + dy * dy));
        if (depth <= 0) continue;
        const weight = ((depth < 1 ? depth : 1) * opacity * 256) | 0;
        data[at] += ((red - data[at]) * weight) >> 8;
        data[at + 1] += ((green - data[at + 1]) * weight) >> 8;
        data[at + 2] += ((blue - data[at + 2]) * weight) >> 8;
      }
    }
  }

  show() {
    this.context.putImageData(this.image, 0, 0);
  }
}
