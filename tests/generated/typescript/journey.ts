// Upload, plan, job and result through types that are generated from the OpenAPI document.
import { readFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { components, paths } from "./schema.js";

const [baseUrl, table] = process.argv.slice(2) as [string, string];
const api = createClient<paths>({ baseUrl });

function ok<T>(answer: { data?: T; error?: components["schemas"]["Problem"] }): T {
  if (answer.data === undefined) throw new Error(answer.error?.detail);
  return answer.data;
}

const dataset = ok(
  await api.POST("/v1/datasets", {
    body: readFileSync(table, "utf8"),
    bodySerializer: (body) => body,
    headers: { "Content-Type": "application/octet-stream" },
  }),
);
const plan = ok(
  await api.POST("/v1/plans", {
    body: {
      dataset_id: dataset.id,
      target_column: "late",
      cv_config: { cv_type: "group_k_fold", group_column: "customer" },
    },
  }),
);
const job = ok(
  await api.POST("/v1/jobs", {
    body: { plan_id: plan.id, model: { type: "gaussian_nb", params: { var_smoothing: 1e-6 } } },
  }),
);
const result = ok(
  await api.GET("/v1/jobs/{id}/result", {
    params: { path: { id: job.id }, header: { Prefer: "wait=200" } },
  }),
);
const refusal = await api.POST("/v1/jobs", {
  // @ts-expect-error: the names of models are part of the types
  body: { plan_id: plan.id, model: { type: "no_such_model" } },
});

console.log(
  JSON.stringify({
    first_test_rows: plan.folds[0]?.test_indices,
    roc_auc: result.aggregated_metrics["roc_auc"]?.mean,
    refusal: refusal.error?.code,
  }),
);
