"""What was fitted, on what, and by whom."""

from functools import cache
from hashlib import sha256
from importlib import import_module
from importlib.metadata import version

import msgspec
import numpy as np
from msgspec.structs import replace

from foldwise.contract.recipes import AppliedRecipe, Params
from foldwise.contract.results import Provenance
from foldwise.engine.inputs import Inputs
from foldwise.engine.spec import JobSpec
from foldwise.recipes.building import effective_model
from foldwise.recipes.members import family, kind_of

_version = cache(version)


def applied_recipe(inputs: Inputs, best_params: Params) -> AppliedRecipe | None:
    spec = inputs.spec
    if spec.model is None:
        return None
    if spec.is_external:
        tuned = {"params": spec.model.params.get("params", {}) | best_params}
        model = replace(spec.model, params=spec.model.params | tuned)
        return AppliedRecipe(
            feature_columns=spec.features, preprocessing=[], model=model, matrix="dense"
        )
    layout, model = inputs.recipe.candidate(best_params)
    sparse = layout.model_inputs.sparse
    return AppliedRecipe(
        feature_columns=spec.features,
        preprocessing=[placed.applied() for placed in layout.steps if placed.affected],
        model=effective_model(model, inputs.recipe.context.on_matrix(sparse)),
        matrix="sparse" if sparse else "dense",
    )


def provenance(inputs: Inputs) -> Provenance:
    spec, plan = inputs.spec, inputs.plan.summary
    return Provenance(
        dataset_id=plan.dataset_id,
        fingerprint=plan.fingerprint,
        truth_fingerprint=_truth_fingerprint(inputs),
        predictions_dataset_id=spec.predictions_dataset_id,
        fitted_by="caller" if spec.is_given or spec.is_external else "foldwise",
        versions={name: _version(name) for name in ("foldwise", "scikit-learn", "numpy")}
        | _model_versions(spec),
    )


def _truth_fingerprint(inputs: Inputs) -> str:
    truth = inputs.truth
    digest = sha256(msgspec.json.encode(inputs.spec.target.class_names))
    for values in (truth.values, truth.weights):
        if values is not None:  # NaN has many bit patterns
            digest.update(np.where(values == values, values, np.inf).astype("<f8", copy=False).data)
    return digest.hexdigest()


def _model_versions(spec: JobSpec) -> dict[str, str]:
    if spec.model is None:
        return {}
    if spec.is_external:
        return dict(spec.model.params.get("versions", {}))
    libraries = {kind_of(model).library for model, _, _ in family(spec.model)} - {"sklearn"}
    return {name: import_module(name).__version__ for name in sorted(libraries)}
