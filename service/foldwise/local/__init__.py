"""foldwise in the caller's process: the engine on joblib, with no service."""

from foldwise.local.datasets import read
from foldwise.local.jobs import compare, evaluate
from foldwise.local.plans import plan

__all__ = ["compare", "evaluate", "plan", "read"]
