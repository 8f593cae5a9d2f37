// Jobs ranked on one metric, with the evidence for each difference.

import { remember } from "../base/address.js";
import { get, path, post } from "../base/api.js";
import { score, span, titled } from "../base/format.js";
import { useLoaded } from "../base/loading.js";
import { html, useState } from "../base/ui.js";
import { Differences } from "../charts/scores.js";
import { Checks } from "../show/checks.js";
import { Card, Failure, Heading, numeric, Picker, Table, Waiting } from "../show/parts.js";
import { Params } from "../show/tuning.js";
import { Cautions, JobLink } from "./jobs.js";

export function ComparePage({ query }) {
  const ids = query.getAll("job");
  const [metric, setMetric] = useState(query.get("metric"));
  const results = useLoaded(
    () => Promise.all(ids.map((id) => get(path`/v1/jobs/${id}/result`))),
    ids.join(),
  );
  const compared = useLoaded(() => post("/v1/comparisons", { job_ids: ids, metric }), metric);
  if (!results.value?.length) return html`<${Waiting} error=${results.error ?? compared.error} />`;

  const [first, ...others] = results.value;
  const shared = Object.keys(first.aggregated_metrics).filter((name) =>
    others.every((it) => it.aggregated_metrics[name]),
  );
  function choose(name) {
    setMetric(name);
    remember({ job: ids, metric: name });
  }
  const comparison = !compared.error && compared.value;
  return html`
    <${Heading} title="Comparison" about="Predicting ${first.target_column}">
      <${Picker} label="Metric" value=${metric ?? first.primary_metric} options=${shared.map((name) => [name, titled(name)])} onPick=${choose} />
    <//>
    <${Failure} error=${compared.error} />
    ${comparison && html`<${Ranking} comparison=${comparison} results=${results.value} /><${Pairs} comparison=${comparison} />`}`;
}

/** Jobs may share a model, so each gets a letter by its place in the ranking. */
function letterOf({ ranking }, id) {
  const place = ranking.findIndex((entry) => entry.job_id === id);
  return String.fromCharCode(65 + (place % 26)) + (Math.floor(place / 26) || "");
}

function Ranking({ comparison, results }) {
  const rows = comparison.ranking.map((entry) => ({
    ...entry,
    ...results.find((it) => it.job_id === entry.job_id),
  }));
  const interval = (row) => row.aggregated_metrics[comparison.metric].interval;
  const columns = [
    { title: "Rank", cell: (row) => row.rank },
    {
      title: "Job",
      cell: ({ job_id: id, recipe }) =>
        html`<b>${letterOf(comparison, id)}</b> <${JobLink} job=${{ id, model_type: recipe?.model.type }} />`,
    },
    numeric(
      titled(comparison.metric),
      (row) => html`<${Cautions} result=${row} /> ${score(row.mean)}`,
    ),
    numeric("Interval", (row) => (interval(row) ? span(interval(row)) : "–")),
    {
      title: "Parameters",
      cell: (row) => html`<${Params} params=${row.recipe?.model.params ?? {}} />`,
    },
  ];
  return html`<${Card} title="Ranking">
    <${Checks} checks=${comparison.checks} />
    <${Table} label="Ranking" columns=${columns} rows=${rows} />
  <//>`;
}

function Pairs({ comparison }) {
  const nameOf = ({ a, b }) => `${letterOf(comparison, a)} − ${letterOf(comparison, b)}`;
  const columns = [
    { title: "Pair", cell: nameOf },
    numeric("Mean difference", (pair) => score(pair.mean_difference)),
    numeric("Interval", (pair) => (pair.interval ? span(pair.interval) : "–")),
    numeric("p", (pair) => score(pair.p_value)),
    numeric("p, adjusted", (pair) => score(pair.p_adjusted)),
  ];
  const about = "Fold by fold. If an interval crosses zero, these folds cannot tell the two apart.";
  return html`<${Card} title="Differences" about=${about}>
    <${Differences} comparison=${comparison} nameOf=${nameOf} />
    <${Table} label="Differences" columns=${columns} rows=${comparison.pairs} />
  <//>`;
}
