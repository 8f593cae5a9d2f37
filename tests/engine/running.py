"""Running jobs on a frame in this process, and reading what they leave."""

import json

import msgspec
import pytest

import foldwise
from foldwise.client import JobFailed, Refused
from foldwise.client.answers import source_of
from foldwise.local.jobs import LocalJob


class Document(dict):
    """A result as JSON. `answer` is the `Result` itself."""

    def __init__(self, answer):
        super().__init__(json.loads(msgspec.json.encode(answer)))
        self.answer = answer


def evaluate(frame, **job):
    return Document(foldwise.evaluate(frame, **{"n_jobs": 1} | job))


def failure(frame, **job):
    with pytest.raises(JobFailed) as caught:
        evaluate(frame, **job)
    return caught.value


def refusal(frame, **job):
    with pytest.raises(Refused) as caught:
        evaluate(frame, **job)
    return caught.value


def plan_of(result):
    """The engine's own plan, with every fold's rows."""
    return source_of(getattr(result, "answer", result), LocalJob).planned.plan


def folds_of(result):
    return [(train.tolist(), test.tolist()) for train, test in plan_of(result).folds]


def predictions_of(result):
    return result.answer.predictions_frame()


def check_codes(result):
    return [check["code"] for check in result["checks"]]
