// What was chosen in each outer fold and, apart from that, by the final search.

import { count, score, titled } from "../base/format.js";
import { written } from "../base/json.js";
import { html } from "../base/ui.js";
import { Card, Facts, numeric, Sentence, Table } from "./parts.js";

const SIGN = "Higher is better here, so losses are negative.";

export function Params({ params }) {
  const names = Object.keys(params);
  if (!names.length) return "–";
  return html`<code>${names.map((name) => `${name}=${written(params, name)}`).join(", ")}</code>`;
}

export function OuterChoices({ result, chosen }) {
  if (!result.nested_cv) return null;
  const { folds } = result.nested_cv;
  const metric = titled(result.primary_metric);
  const hasThreshold = Boolean(folds[0].threshold_selection);
  const columns = [
    {
      title: "Outer fold",
      cell: (row) => `Fold ${row.fold}${row.cut_short ? " (cut short)" : ""}`,
    },
    { title: "Parameters", cell: (row) => html`<${Params} params=${row.best_params} />` },
    hasThreshold && numeric("Threshold", (row) => score(row.threshold_selection.threshold)),
    hasThreshold && numeric("Chosen on rows", (row) => count(row.threshold_selection.oof_rows)),
    numeric(`Inner ${metric}`, (row) => score(row.inner_best_score)),
    numeric(`Outer ${metric}`, (row) => score(row.outer_score)),
  ];
  const about = `Each fold chose on its own training rows. The outer scores are the estimate. ${SIGN}`;
  const isChosen = (row) => row.fold === chosen;
  return html`<${Card} title="Chosen in each outer fold" about=${about}>
    <${Table} label="Choices" columns=${columns} rows=${folds} isChosen=${isChosen} />
  <//>`;
}

export function FinalSearch({ result }) {
  const { tuning } = result;
  const selection = result.nested_cv?.threshold_selection;
  if (!tuning && !selection) return null;
  const entries = [
    ["Parameters", tuning && html`<${Params} params=${tuning.best_params} />`],
    ["Search score", tuning && `${score(tuning.best_score)} (${titled(tuning.metric)})`],
    ["Threshold", selection && `${score(selection.threshold)} (for ${titled(selection.metric)})`],
    ["Cut short", tuning?.cut_short ? "Yes, by its timeout" : null],
  ];
  const about = "What the final model uses. This score chose the winner, so it is no estimate.";
  return html`<${Card} title="Final search" about=${about}>
    <${Facts} entries=${entries} />
    ${tuning && html`<${Trials} trials=${tuning.trials} />`}
  <//>`;
}

function Trials({ trials }) {
  const columns = [
    { title: "Parameters", cell: (trial) => html`<${Params} params=${trial.params} />` },
    numeric("Score", (trial) => score(trial.score)),
    trials.some((trial) => trial.error) && {
      title: "Failure",
      cell: (trial) => html`<${Sentence} text=${trial.error ?? ""} />`,
    },
  ];
  return html`<details>
    <summary>All trials (${count(trials.length)})</summary>
    <p class="note">${SIGN}</p>
    <${Table} label="Trials" columns=${columns} rows=${trials} />
  </details>`;
}
