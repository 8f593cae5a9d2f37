// Design a job on a dataset: the form, and beside it the plan that the form gives.

import { remember } from "../base/address.js";
import { get, path, post } from "../base/api.js";
import { count, counted } from "../base/format.js";
import { useLoaded } from "../base/loading.js";
import { html, useEffect, useState } from "../base/ui.js";
import { fieldAtFault, requestOf } from "../form/draft.js";
import { Fields } from "../form/fields.js";
import { splitFields, targetFields } from "../form/plan-fields.js";
import { recipeFields } from "../form/recipe-fields.js";
import { useRun } from "../form/running.js";
import { gateFields, metricFields, metricsFor, tuningFields } from "../form/scoring-fields.js";
import { Snippets } from "../form/snippets.js";
import { Checks } from "../show/checks.js";
import { Card, Failure, Heading, numeric, Table, Waiting } from "../show/parts.js";
import { planTitle, PlanView } from "../show/plan.js";

const TYPING_MILLISECONDS = 200;

export function DesignPage({ id, query }) {
  const { value, error } = useLoaded(
    () => Promise.all([get("/v1/catalog"), get(path`/v1/datasets/${id}`)]),
    id,
  );
  if (!value) return html`<${Waiting} error=${error} />`;
  const [catalog, dataset] = value;
  return html`<${Designer} catalog=${catalog} dataset=${dataset} name=${query.get("name")} saved=${query.get("draft")} />`;
}

function restored(saved) {
  try {
    return { ...JSON.parse(saved) };
  } catch {
    return {};
  }
}

function Designer({ catalog, dataset, name, saved }) {
  const [draft, setDraft] = useState(() => restored(saved));
  const save = () => remember({ name, draft: JSON.stringify(draft) });
  useEffect(() => {
    const timer = setTimeout(save, TYPING_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [draft]);

  const ofTarget = targetFields(dataset, draft);
  const targetRequest = requestOf(ofTarget, draft, { dataset_id: dataset.id });
  const ofSplit = splitFields(catalog, dataset, draft);
  const planRequest = requestOf(ofSplit, draft, targetRequest);
  const preview = useLoaded(
    (signal) => post("/v1/plans/preview", planRequest, { signal }),
    JSON.stringify(planRequest),
    TYPING_MILLISECONDS,
  );
  const ofJob = jobSections(catalog, dataset, draft, preview.value?.plan);
  const fields = [ofTarget, ofSplit, ...Object.values(ofJob)].flat();
  const request = requestOf(fields, draft, { dataset_id: dataset.id });

  const run = useRun(request, draft, preview);
  const error = preview.error ?? run.error;
  const form = { draft, setDraft, error, fault: fieldAtFault(fields, error) };
  function submit(event) {
    event.preventDefault();
    save();
    run.ask();
  }
  return html`
    <${Heading} title=${name ?? "Dataset"} about="${counted(dataset.rows, "row")}, ${counted(dataset.columns.length, "column")}" />
    <div class="designer">
      <form onSubmit=${submit}>
        <div class="card"><${Sections} sections=${{ Data: ofTarget, Split: ofSplit }} form=${form} /></div>
        <div class="card recipe">
          <${Sections} sections=${ofJob} form=${form} />
          ${!preview.value && html`<p class="note">The model and metrics follow once there is a plan.</p>`}
          <section>
            ${!form.fault && html`<${Failure} error=${error} />`}
            <button class="primary" aria-busy=${run.busy}>Run</button>
            <${Snippets} request=${request} />
          </section>
        </div>
      </form>
      <div class="beside">
        <${PlanCard} preview=${preview} />
        <${Columns} dataset=${dataset} />
      </div>
    </div>`;
}

const Sections = ({ sections, form }) =>
  Object.entries(sections).map(
    ([title, fields]) =>
      html`<section key=${title}><h2>${title}</h2><${Fields} fields=${fields} form=${form} /></section>`,
  );

/** The sections that depend on what the plan found: the task, the classes and the free columns. */
function jobSections(catalog, dataset, draft, plan) {
  if (!plan) return {};
  const { task, cv_config: config } = plan;
  const classes = Object.keys(plan.folds[0].split.train_class_counts ?? {});
  const binary = classes.length === 2;
  const metrics = metricsFor(catalog, task, binary);
  const taken = [
    plan.target_column,
    config.group_column,
    config.time_column,
    config.label_end_column,
    config.fold_column,
  ];
  const free = dataset.columns.map((column) => column.name).filter((name) => !taken.includes(name));
  return {
    Recipe: recipeFields(catalog, free, draft, task),
    Tuning: tuningFields(catalog, draft, task, metrics, binary),
    Scoring: [...metricFields(metrics, classes, draft), ...gateFields(metrics, draft)],
  };
}

function PlanCard({ preview: { value, error, pending } }) {
  let about = value ? `${planTitle(value.plan)} · ${value.plan.task}` : "Cutting folds…";
  if (error) about = "These settings give no plan. The form says why.";
  return html`<${Card} title="Plan" about=${about}>
    ${
      value &&
      html`<div class="plan" aria-busy=${pending} inert=${Boolean(error)}>
      <${Checks} checks=${value.plan.checks} />
      <${PlanView} ...${value} />
    </div>`
    }
  <//>`;
}

function Columns({ dataset }) {
  const columns = [
    { title: "Column", cell: (column) => column.name },
    { title: "Type", cell: (column) => column.type },
    numeric("Missing", (column) => count(column.missing)),
    numeric("Distinct", (column) => count(column.distinct)),
  ];
  return html`<${Card} title="Columns" about="As they were read.">
    <${Checks} checks=${dataset.checks} />
    <${Table} label="Columns" columns=${columns} rows=${dataset.columns} />
  <//>`;
}
