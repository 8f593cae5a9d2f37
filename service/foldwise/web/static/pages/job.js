// One job: its progress while it runs, and then its result.

import { addressOf, remember } from "../base/address.js";
import { download, follow, get, isFinished, path, post } from "../base/api.js";
import { modelTitle } from "../base/format.js";
import { useAction, useLoaded } from "../base/loading.js";
import { html, useState } from "../base/ui.js";
import { Badge, Failure, Heading, Waiting } from "../show/parts.js";
import { ResultView } from "../show/result.js";

export function JobPage({ id, query }) {
  const [job, setJob] = useState(null);
  const { error } = useLoaded(async (signal) => {
    const found = await get(path`/v1/jobs/${id}`, { signal });
    setJob(found);
    await follow(found, setJob, signal);
  }, id);
  if (!job || error) return html`<${Waiting} error=${error} />`;
  if (job.status !== "succeeded") return html`<${Progress} job=${job} />`;
  return html`<${Succeeded} job=${job} fold=${query.get("fold")} />`;
}

function Progress({ job }) {
  const cancel = useAction(() => post(`${job.links.self}/cancel`));
  const { completed, total } = job.progress;
  return html`<div class="narrow">
    <${Heading} title="${modelTitle(job.model_type)} for ${job.target_column}" />
    <section class="card">
      <p role="status"><${Badge} kind=${job.status} /> ${completed} of ${total} pieces of work done</p>
      <progress aria-label="Progress" value=${completed} max=${total}></progress>
      <${Failure} error=${job.error ? { message: job.error.detail } : cancel.error} />
      <div class="actions">
        ${
          isFinished(job)
            ? html`<a href=${addressOf(path`/datasets/${job.dataset_id}`)}>Start another job on this dataset</a>`
            : html`<button onClick=${cancel.start} aria-busy=${cancel.busy}>Cancel</button>`
        }
      </div>
    </section>
  </div>`;
}

function Succeeded({ job: { id, links }, fold }) {
  const { value, error } = useLoaded(
    () =>
      Promise.all([
        get(links.result),
        get(`${links.plan}?indices=none`),
        get(`${links.plan}/picture`),
      ]),
    id,
  );
  const save = useAction(download);
  if (!value) return html`<${Waiting} error=${error} />`;
  const [result, plan, picture] = value;
  const source = {
    folds: result.folds.length,
    charts: (fold) => get(`${links.self}/charts`, { query: { fold } }),
    rows: (fold, cursor, limit) => get(`${links.self}/rows`, { query: { fold, cursor, limit } }),
  };
  const downloads = [
    ["Report", links.report, `report-${id}.html`],
    ["Predictions", `${links.predictions}?format=csv`, `predictions-${id}.csv`],
    ["Model", links.model, `model-${id}.skops`],
  ].filter(([, url]) => url);
  return html`<${ResultView}
    ...${{ result, plan, picture, source, fold }}
    onFold=${(fold) => remember({ fold })}
  >
    <span class="note">Download</span>
    ${downloads.map(([text, url, name]) => html`<button onClick=${() => save.start(url, name)}>${text}</button>`)}
    <${Failure} error=${save.error} />
  <//>`;
}
