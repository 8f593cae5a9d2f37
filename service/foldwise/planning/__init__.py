"""A table and a `cv_config` in; folds, evidence and checks out."""

from foldwise.planning.build import make_plan
from foldwise.planning.folds import Pair, Rows
from foldwise.planning.methods import POLICIES, describe_methods
from foldwise.planning.plan import SplitPlan
from foldwise.planning.target import infer_task

__all__ = ["POLICIES", "Pair", "Rows", "SplitPlan", "describe_methods", "infer_task", "make_plan"]
