// The list of jobs, from which several can be picked to compare.

import { addressOf, go } from "../base/address.js";
import { get, isFinished, path } from "../base/api.js";
import { localTime, modelTitle, score, titled } from "../base/format.js";
import { useLoaded } from "../base/loading.js";
import { html, useEffect, useState } from "../base/ui.js";
import { Badge, Failure, Heading, numeric, Table, Waiting } from "../show/parts.js";

const JOBS_A_PAGE = 20;
const REFRESH_MILLISECONDS = 2000;

const shortId = (id) => html`<span class="id">${id.slice(0, 7)}</span>`;

export const JobLink = ({ job }) =>
  html`<a href=${addressOf(path`/jobs/${job.id}`)}>${modelTitle(job.model_type)}</a> ${shortId(job.id)}`;

export function JobsPage() {
  const [cursors, setCursors] = useState([null]);
  const [picked, setPicked] = useState([]);
  const { value: page, error } = useJobs(cursors.at(-1));
  if (!page) return html`<${Waiting} error=${error} />`;

  const toggle = (id) =>
    setPicked(picked.includes(id) ? picked.filter((it) => it !== id) : [...picked, id]);
  const tick = (job) =>
    html`<input
      type="checkbox"
      aria-label="Compare job ${job.id}"
      disabled=${job.status !== "succeeded"}
      checked=${picked.includes(job.id)}
      onChange=${() => toggle(job.id)}
    />`;
  const columns = [
    { title: html`<span class="unseen">Compare</span>`, cell: tick },
    { title: "Job", cell: (job) => html`<${JobLink} job=${job} />` },
    { title: "Status", cell: (job) => html`<${Badge} kind=${job.status} />` },
    numeric(
      "Score",
      (job) => job.status === "succeeded" && html`<${MainScore} key=${job.id} job=${job} />`,
    ),
    { title: "Target", cell: (job) => job.target_column },
    { title: "Plan", cell: (job) => shortId(job.plan_id) },
    { title: "Submitted", cell: (job) => localTime(job.created_at) },
  ];
  return html`
    <${Heading} title="Jobs" about="Tick two or more that ran on the same folds to compare them.">
      <button class="primary" disabled=${picked.length < 2} onClick=${() => go("/compare", { job: picked })}>
        Compare
      </button>
    <//>
    <${Failure} error=${error} />
    <section class="card jobs">
      ${
        page.items.length
          ? html`<${Table} label="Jobs" columns=${columns} rows=${page.items} />`
          : html`<p>There are no jobs yet. <a href="#/">Start with a table.</a></p>`
      }
    </section>
    <div class="actions">
      ${cursors.length > 1 && html`<button onClick=${() => setCursors(cursors.slice(0, -1))}>Newer</button>`}
      ${page.next_cursor != null && html`<button onClick=${() => setCursors([...cursors, page.next_cursor])}>Older</button>`}
    </div>`;
}

/** A page of jobs, loaded again for as long as one of them is unfinished. */
function useJobs(cursor) {
  const [round, setRound] = useState(0);
  const loaded = useLoaded(
    () => get("/v1/jobs", { query: { cursor, limit: JOBS_A_PAGE } }),
    `${cursor}/${round}`,
  );
  useEffect(() => {
    if (loaded.pending || !loaded.value || loaded.value.items.every(isFinished)) return;
    const timer = setTimeout(setRound, REFRESH_MILLISECONDS, round + 1);
    return () => clearTimeout(timer);
  }, [loaded.pending, round]);
  return loaded;
}

function MainScore({ job }) {
  const { value: result } = useLoaded((signal) => get(job.links.result, { signal }), job.id);
  if (!result) return null;
  const { primary_metric: metric, aggregated_metrics } = result;
  return html`
    <${Cautions} result=${result} />
    <span class="note"> ${titled(metric)}</span> ${score(aggregated_metrics[metric].mean)}`;
}

/** Why a score that is shown away from its result should not be taken as it stands. */
export const Cautions = ({ result: { verdict, checks } }) => html`
  ${verdict?.passed === false && html`<span class="badge failed">failed gate</span>`}
  ${checks.some((check) => check.severity === "error") && html`<span class="badge error">see checks</span>`}`;
