// Each metric: its mean, interval and baseline, and its value in each fold.

import { percent, score, span, titled } from "../base/format.js";
import { html } from "../base/ui.js";
import { FoldScores, FoldScoresLegend } from "../charts/scores.js";
import { Card, numeric, Table } from "./parts.js";

export function Metrics({ result, chosen }) {
  const names = [...new Set([result.primary_metric, ...Object.keys(result.aggregated_metrics)])];
  const about = `Means over the ${result.nested_cv ? "outer " : ""}folds. The baseline uses no features.`;
  return html`<${Card} title="Scores" about=${about} tools=${html`<${FoldScoresLegend} result=${result} />`}>
    <div class="tiles">
      ${names.map((name) => html`<${Metric} result=${result} name=${name} chosen=${chosen} />`)}
    </div>
    <details>
      <summary>All scores as a table</summary>
      <${ScoreTable} result=${result} names=${names} chosen=${chosen} />
    </details>
  <//>`;
}

function Metric({ result, name, chosen }) {
  const { mean, pooled, interval, valid_folds, total_folds } = result.aggregated_metrics[name];
  let certainty = interval
    ? `${percent(interval.level)} interval ${span(interval)}`
    : "No interval";
  if (mean == null) certainty = `Undefined in ${total_folds - valid_folds} of ${total_folds} folds`;
  const others = [
    mean == null ? `Pooled ${score(pooled)}` : `Baseline ${score(result.baseline.metrics[name])}`,
    ...Object.entries(result.holdouts).map(
      ([holdout, { metrics }]) => `${titled(holdout)} holdout ${score(metrics[name])}`,
    ),
  ];
  return html`<figure>
    <figcaption>
      ${titled(name)} ${name === result.primary_metric && html`<span class="badge">primary</span>`}
    </figcaption>
    <p class="figure">${score(mean)}</p>
    <p class="note">${certainty}</p>
    ${others.map((text) => html`<p class="note">${text}</p>`)}
    ${valid_folds > 0 && html`<${FoldScores} result=${result} metric=${name} chosen=${chosen} />`}
  </figure>`;
}

function ScoreTable({ result, names, chosen }) {
  const overall = (name, field) => ({
    name,
    metrics: Object.fromEntries(
      names.map((each) => [each, result.aggregated_metrics[each][field]]),
    ),
  });
  const rows = [
    overall("Mean", "mean"),
    overall("Standard deviation", "std"),
    overall("Pooled", "pooled"),
    { name: "Baseline", ...result.baseline },
    ...Object.entries(result.holdouts).map(([name, it]) => ({
      name: titled(`${name}_holdout`),
      ...it,
    })),
    ...result.folds.map((it) => ({
      name: `Fold ${it.fold}${it.duplicate ? " (duplicate)" : ""}`,
      ...it,
    })),
  ];
  const columns = [
    { title: "Score", cell: (row) => row.name },
    ...names.map((name) => numeric(titled(name), (row) => score(row.metrics[name]))),
  ];
  const isChosen = (row) => chosen && row.fold === chosen;
  return html`<${Table} label="All scores" columns=${columns} rows=${rows} isChosen=${isChosen} />`;
}
