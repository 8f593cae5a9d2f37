"""A request of each kind, for the OpenAPI document."""

from typing import Any

from foldwise.contract.comparisons import ComparisonRequest
from foldwise.contract.jobs import JobRequest, PredictRequest
from foldwise.contract.plans import PlanRequest

_PLAN = {
    "dataset_id": "3f1c0a9be27d4c58a6f0d2e41b7c9a55",
    "target_column": "late",
    "cv_config": {"cv_type": "group_k_fold", "n_folds": 5, "group_column": "customer"},
}

EXAMPLES: dict[type, dict[str, Any]] = {
    PlanRequest: _PLAN,
    JobRequest: {
        **_PLAN,
        "preprocessing": [{"type": "standard_scaler"}],
        "model": {"type": "logistic_regression", "params": {"C": 1.0}},
        "metrics": ["roc_auc", "f1"],
        "refit": True,
    },
    PredictRequest: {"rows": [{"amount": 120.5, "city": "Oslo"}]},
    ComparisonRequest: {
        "job_ids": ["9b0e4f7a1c2d3e5f6a7b8c9d", "5d4c3b2a1f0e9d8c7b6a5f4e"],
        "metric": "roc_auc",
    },
}
