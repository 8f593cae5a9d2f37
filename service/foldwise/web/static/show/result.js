// A whole result. The page and the report both show this.

import { counted, modelTitle, titled } from "../base/format.js";
import { written } from "../base/json.js";
import { html, useState } from "../base/ui.js";
import { Checks } from "./checks.js";
import { Metrics } from "./metrics.js";
import { Card, Facts, Heading, Sentence } from "./parts.js";
import { planTitle, PlanView } from "./plan.js";
import { Predictions } from "./predictions.js";
import { FinalSearch, OuterChoices, Params } from "./tuning.js";

const MOST_NAMES_UNFOLDED = 20;

export function ResultView({ result, plan, picture, source, fold, onFold, children }) {
  const [chosen, setChosen] = useState(result.folds[fold - 1]?.fold ?? null);
  function choose(number) {
    setChosen(number);
    onFold?.(number);
  }
  const title = `${modelTitle(result.recipe?.model.type)} for ${result.target_column}`;
  const about = `${planTitle(plan)} · ${counted(plan.rows, "row")}`;
  return html`
    <${Heading} title=${title} about=${about}>${children}<//>
    <${Verdict} verdict=${result.verdict} />
    <${Card} title="Checks" about=${result.checks.length ? null : "No check found anything to report."}>
      <${Checks} checks=${result.checks} />
    <//>
    <${Metrics} result=${result} chosen=${chosen} />
    <${Card} title="Split policy" about="As it was saved with the plan.">
      <${Facts} entries=${policyFacts(result.cv_config)} />
      <${PlanView} plan=${plan} picture=${picture} chosen=${chosen} />
    <//>
    <${OuterChoices} result=${result} chosen=${chosen} />
    <${FinalSearch} result=${result} />
    <${Predictions} result=${result} source=${source} chosen=${chosen} onChoose=${choose} />
    <${Card} title="Recipe and provenance">
      <${Facts} entries=${recipeFacts(result)} />
      <${Facts} entries=${provenanceFacts(result)} />
    <//>`;
}

function Verdict({ verdict }) {
  if (!verdict) return null;
  return html`<section class="verdict ${verdict.passed ? "passed" : "failed"}">
    <h2>${verdict.passed ? "✓ Passed the gate" : "✕ Failed the gate"}</h2>
    ${verdict.reasons.map((reason) => html`<p><${Sentence} text=${reason} /></p>`)}
    ${verdict.accepted?.map((it) => html`<p>Accepted: <${Sentence} text=${it.message} /> Reason: ${it.reason}</p>`)}
  </section>`;
}

function policyFacts(config) {
  const names = Object.keys(config).filter((name) => config[name] != null && name !== "splits");
  return names.map((name) => [name, written(config, name)]);
}

const columnList = (names) =>
  names.length > MOST_NAMES_UNFOLDED
    ? html`<details><summary>${counted(names.length, "column")}</summary>${names.join(", ")}</details>`
    : names.join(", ");

function recipeFacts(result) {
  const { recipe } = result;
  const withParams = ({ type, params }) =>
    html`${titled(type)} ${Object.keys(params).length > 0 && html`<${Params} params=${params} />`}`;
  const step = (it) =>
    html`<li>
      ${withParams(it)} <span class="note">${it.automatic && "(automatic) "}on ${columnList(it.columns)}</span>
    </li>`;
  return [
    ["Model", recipe && withParams(recipe.model)],
    ["Features", recipe && (columnList(recipe.feature_columns) || "None")],
    [
      "Preprocessing",
      recipe?.preprocessing.length ? html`<ol>${recipe.preprocessing.map(step)}</ol>` : null,
    ],
    ["Positive label", result.positive_label == null ? null : written(result, "positive_label")],
    ["Weights", result.weight_column],
  ];
}

function provenanceFacts({ job_id, plan_id, provenance }) {
  const id = (text) => html`<span class="id">${text}</span>`;
  const versions = Object.entries(provenance.versions).map((entry) => entry.join(" "));
  return [
    ["Job", id(job_id)],
    ["Plan", id(plan_id)],
    ["Dataset", id(provenance.dataset_id)],
    ["Fingerprint of the folds", id(provenance.fingerprint)],
    ["Versions", versions.join(", ")],
  ];
}
