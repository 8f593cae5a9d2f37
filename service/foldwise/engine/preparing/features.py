"""Which columns are features."""

from collections.abc import Sequence

from msgspec.structs import replace

from foldwise.contract.jobs import JobRequest
from foldwise.contract.problems import Refusal
from foldwise.contract.recipes import Step
from foldwise.engine.spec import Target
from foldwise.planning import SplitPlan
from foldwise.tables import Table


def choose_features(
    request: JobRequest, table: Table, plan: SplitPlan, target: Target
) -> tuple[list[str], list[Step]]:
    """Give the features and the steps, with the dataset's spelling of each name.

    Features are in the dataset's order, but an external model gets them in the order named.
    """
    barred = dict.fromkeys(plan.used_columns, "used by `cv_config`") | {target.column: "the target"}
    if target.weight_column:
        barred[target.weight_column] = "the weight"
    for position, name in enumerate(request.exclude_columns):
        barred.setdefault(table.resolve(name, f"/exclude_columns/{position}"), "excluded")

    def resolve(names: Sequence[str], pointer: str) -> list[str]:
        resolved = [table.resolve(name, f"{pointer}/{at}") for at, name in enumerate(names)]
        for position, name in enumerate(resolved):
            if name in barred:
                detail = f"`{name}` is {barred[name]}, so it cannot be a feature. Leave it out."
                raise Refusal("not_a_feature", detail, f"{pointer}/{position}")
        return list(dict.fromkeys(resolved))

    order = table.names
    if request.feature_columns is not None:
        named = dict.fromkeys(resolve(request.feature_columns, "/feature_columns"))
        order = list(named) if request.is_external else order
        unnamed = (name for name in table.names if name not in named)
        barred = dict.fromkeys(unnamed, "not in `feature_columns`") | barred

    steps = []
    for position, step in enumerate(request.preprocessing):
        pointer = f"/preprocessing/{position}/columns"
        if step.columns == []:
            detail = "`columns` is empty. Leave it out to take every column that the step suits."
            raise Refusal("step_column_mismatch", detail, pointer)
        steps.append(replace(step, columns=step.columns and resolve(step.columns, pointer)))
    return [name for name in order if name not in barred], steps
