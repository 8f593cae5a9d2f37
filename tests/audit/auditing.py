"""Audits for tests."""

from foldwise.audit import audit
from tests.planning.making import plan_of, table_of


def checks_of(columns, cv_type=None, *, features=None, **fields):
    table = table_of(columns)
    plan = plan_of(table, cv_type, **fields)
    supplied = {name: table_of(other) for name, other in fields.get("supplied", {}).items()}
    return audit(table, plan, plan.summary.target_column, plan.summary.task, features, supplied)


def columns_flagged(code, columns, cv_type=None, **fields):
    checks = checks_of(columns, cv_type, **fields)
    return [check.evidence["column"] for check in checks if check.code == code]
