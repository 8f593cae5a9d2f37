// Out-of-fold predictions as charts and as rows, for all folds or one.

import { count, counted, precise } from "../base/format.js";
import { written } from "../base/json.js";
import { useLoaded } from "../base/loading.js";
import { html, useState } from "../base/ui.js";
import { Curves } from "../charts/curves.js";
import { Residuals } from "../charts/residuals.js";
import { Confusion } from "./confusion.js";
import { Card, Failure, numeric, Picker, Table, Waiting } from "./parts.js";

const ROWS_A_PAGE = 10;

/** `source` has `charts(fold)`, `rows(fold, cursor, limit)` and the number of `folds` it knows. */
export function Predictions({ result, source, chosen, onChoose }) {
  const { value: charts, error, pending } = useLoaded(() => source.charts(chosen), chosen);
  const folds = result.folds.slice(0, source.folds).map(({ fold }) => [fold, `Fold ${fold}`]);
  const picker = html`<${Picker}
    label="Fold"
    value=${chosen ?? ""}
    options=${[["", "All folds"], ...folds]}
    onPick=${(fold) => onChoose(Number(fold) || null)}
  />`;
  return html`<${Card} title="Predictions" about=${charts && aboutCharts(result, charts)} tools=${picker}>
    ${
      charts && !error
        ? html`<${Figures} charts=${charts} weighted=${result.weight_column} pending=${pending} />`
        : html`<${Waiting} error=${error} />`
    }
    <${PredictionRows} key=${chosen} result=${result} source=${source} fold=${chosen} />
  <//>`;
}

function aboutCharts(result, { rows, curves, sample, confusion }) {
  const sampled = sample && sample.x.length < rows;
  return [
    `${counted(rows, "out-of-fold prediction")}.`,
    result.weight_column && `Weighted by ${result.weight_column}.`,
    sampled && `The points are a sample of ${sample.x.length}, the worst misses included.`,
    confusion && !curves.length && "Curves need scores, and rows of more than one class.",
    result.classes?.length > 2 &&
      curves.length &&
      `Curves show ${curves.length} of ${result.classes.length} classes, each against the rest.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function Figures({ charts, weighted, pending }) {
  const unit = weighted ? "Weight" : "Rows";
  return html`<div class="tiles" aria-busy=${pending}>
    <${Curves} curves=${charts.curves} />
    ${charts.confusion && html`<${Confusion} confusion=${charts.confusion} unit=${unit} />`}
    ${charts.sample && html`<${Residuals} charts=${charts} unit=${unit} />`}
  </div>`;
}

function PredictionRows({ result, source, fold }) {
  const [cursor, setCursor] = useState(0);
  // A page keeps its own start, so that the old rows are not given the new numbers as they load.
  const { value: page, error } = useLoaded(
    async () => ({ start: cursor, ...(await source.rows(fold, cursor, ROWS_A_PAGE)) }),
    cursor,
  );
  if (!page) return html`<${Failure} error=${error} />`;
  const ofLabels = [
    { title: "Actual", cell: (row) => written(row, "actual") },
    { title: "Predicted", cell: (row) => written(row, "prediction") },
  ];
  const ofNumbers = [
    numeric("Actual", (row) => precise(row.actual)),
    numeric("Predicted", (row) => precise(row.prediction)),
    numeric("Residual", (row) => precise(row.actual - row.prediction)),
  ];
  const scores = Object.keys(page.items[0]).filter((key) => /^(probability|score)/.test(key));
  const columns = [
    { title: "Row", cell: (row) => row.row },
    { title: "Fold", cell: (row) => row.fold },
    ...(result.classes ? ofLabels : ofNumbers),
    ...scores.map((key) => numeric(scoreTitle(key), (row) => row[key]?.toFixed(3) ?? "–")),
  ];
  const turn = (text, to) =>
    html`<button aria-disabled=${to == null} onClick=${() => to != null && setCursor(to)}>${text}</button>`;
  const last = page.start + page.items.length;
  return html`
    <${Table} label="Predictions" columns=${columns} rows=${page.items} />
    <${Failure} error=${error} />
    <div class="actions">
      <p class="note" role="status">
        ${count(page.start + 1)} to ${count(last)} of ${count(page.total)}. Row numbers count from 0.
      </p>
      <div class="actions">
        ${turn("Previous", page.start ? page.start - ROWS_A_PAGE : null)} ${turn("Next", page.next_cursor)}
      </div>
    </div>`;
}

const scoreTitle = (key) =>
  key
    .replace(/^probability_/, "Probability of ")
    .replace(/^score_/, "Score of ")
    .replace(/^score$/, "Score");
