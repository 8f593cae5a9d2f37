"""Fit, search, choose thresholds and assemble the result. Pure: bytes in, bytes out."""

from foldwise_worker.evaluation.final_model import predict, refit
from foldwise_worker.evaluation.units import run_unit
from foldwise_worker.evaluation.work import Work

__all__ = ["Work", "predict", "refit", "run_unit"]
