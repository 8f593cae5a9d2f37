// How far a regression's predictions are from the truth.

import { count, score, span } from "../base/format.js";
import { html } from "../base/ui.js";
import { axis, Canvas, colour, guide, pairs } from "./canvas.js";

const RESIDUAL = "Actual minus predicted";
const SNUG = { ticks: { maxTicksLimit: 8, maxRotation: 0 } };

export function Residuals({ charts, unit }) {
  const { sample, residuals } = charts;
  const points = pairs(sample);
  const misses = points.map(({ x, y }) => ({ x: y, y: x - y }));
  const figures = {
    "Predicted against actual": () => scatter(points, "Actual", "Predicted", (x) => x),
    Residuals: () => scatter(misses, "Predicted", RESIDUAL, () => 0),
    "Spread of residuals": () => histogram(residuals, unit),
  };
  return Object.entries(figures).map(
    ([title, describe]) =>
      html`<figure>
        <figcaption>${title}</figcaption>
        <${Canvas} label=${title} height=${280} describe=${describe} inputs=${[charts]} />
      </figure>`,
  );
}

function scatter(data, across, up, perfect) {
  const xs = data.map(({ x }) => x);
  const ends = [Math.min(...xs), Math.max(...xs)].map((x) => [x, perfect(x)]);
  return {
    datasets: [
      { data, backgroundColor: `${colour("accent")}80`, borderWidth: 0, pointRadius: 2.5 },
      guide(...ends, { order: -1, borderColor: colour("ink") }),
    ],
    scales: { x: axis(across, SNUG), y: axis(up, SNUG) },
    tip: ({ x, y }) => [`${across} ${score(x)}`, `${up} ${score(y)}`],
  };
}

function histogram({ edges, heights }, unit) {
  const data = heights.map((y, index) => {
    const [low, high] = edges.slice(index, index + 2);
    return { x: (low + high) / 2, y, low, high };
  });
  const grid = { display: false };
  return {
    type: "bar",
    datasets: [{ data, backgroundColor: colour("accent"), categoryPercentage: 1 }],
    scales: { x: axis(RESIDUAL, { ...SNUG, offset: false, grid }), y: axis(unit) },
    tip: (bin) => `${span(bin)}: ${count(bin.y)}`,
  };
}
