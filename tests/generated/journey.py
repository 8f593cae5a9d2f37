"""Upload, plan, job and result through a client that openapi-python-client has generated."""

import json
import sys
from pathlib import Path

from generated_client import Client, models
from generated_client.api.datasets import upload_dataset
from generated_client.api.jobs import create_job, get_result, stream_job_events
from generated_client.api.plans import create_plan
from generated_client.types import File

url, table = sys.argv[1:]
client = Client(url, raise_on_unexpected_status=True)

with Path(table).open("rb") as file:
    dataset = upload_dataset.sync(client=client, body=File(file))
with Path(table).open("rb") as file:
    form = models.UploadDatasetFilesBody(File(file, "orders.csv"))
    assert upload_dataset.sync(client=client, body=form).id == dataset.id

config = models.CvConfig.from_dict({"cv_type": "group_k_fold", "group_column": "customer"})
request = models.PlanRequest(dataset_id=dataset.id, target_column="late", cv_config=config)
plan = create_plan.sync(client=client, body=request)

model = models.Model.from_dict({"type": "gaussian_nb", "params": {"var_smoothing": 1e-6}})
job = create_job.sync(client=client, body=models.JobRequest(plan_id=plan.id, model=model))
result = get_result.sync(job.id, client=client, prefer="wait=200")
assert '"status":"succeeded"' in stream_job_events.sync(job.id, client=client)

model.params["no_such_parameter"] = 1
refusal = create_job.sync(client=client, body=models.JobRequest(plan_id=plan.id, model=model))

found = {
    "first_test_rows": plan.folds[0].test_indices,
    "roc_auc": result.aggregated_metrics["roc_auc"].mean,
    "refusal": refusal.code,
}
print(json.dumps(found))
