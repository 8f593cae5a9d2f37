"""The calls of `Client` that the commands use, answered with no service."""

from typing import Any

from foldwise import local
from foldwise.audit import audit
from foldwise.client.answers import Plan, Result, source_of
from foldwise.contract.checks import Check
from foldwise.contract.summaries import Picture
from foldwise.local.jobs import LocalJob
from foldwise.local.plans import local_plan
from foldwise.planning.picture import picture_of
from foldwise.tables import export


class InProcess:
    upload = staticmethod(local.read)
    plan = staticmethod(local.plan)
    compare = staticmethod(local.compare)

    def __init__(self) -> None:
        self._plans: dict[str, Plan] = {}

    def evaluate(self, data: Any, **fields: Any) -> Result:
        result = local.evaluate(data, **fields)
        self._plans[result.plan_id] = source_of(result, LocalJob).planned.described()
        return result

    def get_plan(self, plan_id: str, *, indices: bool) -> Plan:
        return self._plans[plan_id]

    def export_plan(self, plan: Plan, format: Any) -> bytes:
        return local_plan(plan).export(format)

    def picture(self, plan: Plan) -> Picture:
        made = local_plan(plan)
        return picture_of(made.plan, made.table)

    def audit(self, plan: Plan) -> list[Check]:
        made = local_plan(plan)
        return plan.checks + audit(
            made.table, made.plan, plan.target_column, plan.task, None, made.tables
        )

    def download(self, result: Result, file: str, format: Any = None) -> bytes:
        job = source_of(result, LocalJob)
        if file == "predictions":
            return b"".join(export(job.predictions.to_reader(), format))
        if file == "report":
            return job.report()
        from foldwise.recipes.saving import save  # skops takes long to import

        return save(job.final_model())
