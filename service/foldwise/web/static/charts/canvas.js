// The one place that makes a Chart.js chart, and the look that all charts share.

import { html, useLayoutEffect, useRef } from "../base/ui.js";

/** A colour from the stylesheet, such as `train`. */
export const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

export const axis = (text, more) => ({
  type: "linear",
  title: { display: Boolean(text), text },
  grid: { color: colour("faint"), tickLength: 6, tickColor: "transparent" },
  border: { display: false },
  ticks: { maxTicksLimit: 6, maxRotation: 0 },
  ...more,
});

/** A line that is there to compare with, and so has no points and no tooltip. */
export const guide = (from, to, more) => ({
  type: "line",
  data: [from, to].map(([x, y]) => ({ x, y })),
  borderColor: colour("muted"),
  borderWidth: 1,
  borderDash: [4, 4],
  pointRadius: 0,
  pointHoverRadius: 0,
  isGuide: true,
  order: 1,
  ...more,
});

export const pairs = ({ x, y }) => x.map((value, index) => ({ x: value, y: y[index] }));

/**
 * Draws `{type, datasets, scales, tip, plugins}`, which `describe` gives, whenever one of `inputs`
 * changes. `tip` makes a tooltip's text from a point and its dataset.
 */
export function Canvas({ label, height, describe, inputs }) {
  const canvas = useRef();
  useLayoutEffect(() => {
    const { type = "scatter", datasets = [], scales, tip, plugins } = describe();
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.color = colour("muted");
    const tooltip = {
      displayColors: false,
      filter: (item) => !item.dataset.isGuide,
      callbacks: { title: () => "", label: (item) => tip(item.raw, item.dataset) },
    };
    const options = {
      animation: false,
      maintainAspectRatio: false,
      locale: "en",
      interaction: { mode: "nearest", intersect: false },
      scales,
      plugins: { legend: { display: false }, tooltip },
    };
    const chart = new Chart(canvas.current, { type, data: { datasets }, options, plugins });
    return () => chart.destroy();
  }, inputs);
  return html`<div class="chart" style=${{ height: `${height}px` }}>
    <canvas ref=${canvas} role="img" aria-label=${label}></canvas>
  </div>`;
}

export const swatch = (look) => html`<span class="swatch ${look}"></span>`;

/** Entries are `[mark, text]`. */
export const Legend = ({ entries }) =>
  html`<ul class="legend">
    ${entries.map(([mark, text]) => html`<li>${mark}${text}</li>`)}
  </ul>`;
