// Scores fold by fold, and differences between jobs.

import { score, span } from "../base/format.js";
import { html } from "../base/ui.js";
import { axis, Canvas, colour, guide, Legend, swatch } from "./canvas.js";

export function FoldScoresLegend({ result }) {
  const hasInterval = Object.values(result.aggregated_metrics).some(({ interval }) => interval);
  const entries = [
    [swatch("dot"), "Fold"],
    [swatch("line"), "Mean"],
    hasInterval && [swatch("interval"), "Interval of the mean"],
    [swatch("dashes"), "Baseline"],
  ];
  return html`<${Legend} entries=${entries.filter(Boolean)} />`;
}

export function FoldScores({ result, metric, chosen }) {
  const { mean, interval } = result.aggregated_metrics[metric];
  const [baseline, folds] = [result.baseline.metrics[metric], result.folds.length];
  const [min, max] = [0.5, folds + 0.5];
  const level = (y, more) => guide([min, y], [max, y], more);

  function describe() {
    const dots = {
      data: result.folds.map(({ fold, metrics }) => ({ x: fold, y: metrics[metric] })),
      backgroundColor: ({ raw }) => colour(raw?.x === chosen ? "test" : "accent"),
      borderWidth: 0,
      pointRadius: ({ raw }) => (raw?.x === chosen ? 6 : folds > 30 ? 2 : 3.5),
      clip: false,
    };
    const shade = { borderWidth: 0, order: 2, backgroundColor: colour("tint") };
    const datasets = [
      dots,
      mean != null && level(mean, { borderDash: [], borderColor: colour("accent") }),
      baseline != null && level(baseline),
      interval && level(interval.high, { ...shade, fill: "+1" }),
      interval && level(interval.low, shade),
    ];
    const ticks = {
      includeBounds: false,
      stepSize: folds > 10 ? undefined : 1,
      precision: 0,
      maxRotation: 0,
    };
    return {
      datasets: datasets.filter(Boolean),
      scales: {
        x: axis("", { min, max, ticks, grid: { display: false } }),
        y: axis(""),
      },
      tip: ({ x, y }) => `Fold ${x}: ${score(y)}`,
    };
  }
  const label = `${metric} in each fold. The table of all scores has the same numbers.`;
  return html`<${Canvas} label=${label} height=${150} describe=${describe} inputs=${[result, chosen]} />`;
}

/** Each pair's mean difference with its interval, against a line at zero. */
export function Differences({ comparison, nameOf }) {
  const names = comparison.pairs.map(nameOf);
  function describe() {
    const ink = { borderColor: colour("accent"), backgroundColor: colour("accent") };
    const data = comparison.pairs.map((pair, y) => ({ x: pair.mean_difference, y }));
    const intervals = comparison.pairs.flatMap(({ interval }, y) =>
      interval
        ? guide([interval.low, y], [interval.high, y], { ...ink, borderDash: [], borderWidth: 2 })
        : [],
    );
    return {
      datasets: [{ data, pointRadius: 5, ...ink }, ...intervals, guide([0, -1], [0, names.length])],
      scales: {
        x: axis("Mean difference", { grace: "5%" }),
        y: axis("", {
          min: -0.5,
          max: names.length - 0.5,
          reverse: true,
          afterBuildTicks: (scale) => (scale.ticks = names.map((_, value) => ({ value }))),
          ticks: { autoSkip: false, callback: (index) => names[index] },
        }),
      },
      tip({ x, y }) {
        const { interval } = comparison.pairs[y];
        return interval ? `${score(x)} (${span(interval)})` : score(x);
      },
    };
  }
  const label = "Differences between jobs. The table below has the same numbers.";
  const height = 60 + 32 * names.length;
  return html`<${Canvas} label=${label} height=${height} describe=${describe} inputs=${[comparison]} />`;
}
