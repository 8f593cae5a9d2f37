"""Log a result and its verdict as an MLflow run, at MLFLOW_TRACKING_URI."""

from pathlib import Path

import mlflow
import msgspec

from foldwise import Client

here = Path(__file__).parent

with Client() as client:
    result = client.evaluate(here / "orders.csv", spec=here / "gate.yaml")
    report = client.download(result, "report")

mlflow.set_experiment("late-orders")
with mlflow.start_run():
    model = result.recipe.model
    mlflow.log_params({"model": model.type, **model.params, "cv_type": result.cv_config.cv_type})
    # A metric that some fold leaves undefined has no mean, and is left out.
    mlflow.log_metrics(result.metrics_frame()["mean"].dropna().to_dict())
    for fold, scores in result.folds_frame().iterrows():
        mlflow.log_metrics(scores.dropna().add_prefix("fold_").to_dict(), step=fold)
    mlflow.set_tags(
        {
            "foldwise.verdict": "passed" if result.verdict.passed else "failed",
            "foldwise.job_id": result.job_id,
            "foldwise.fingerprint": result.provenance.fingerprint,
        }
    )
    mlflow.log_dict(msgspec.to_builtins(result), "result.json")
    mlflow.log_text(report.decode(), "report.html")
