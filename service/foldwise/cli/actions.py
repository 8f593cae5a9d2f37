"""What the commands do."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from foldwise.cli.session import GATE_FAILED, connected
from foldwise.client import Client, Dataset, Result
from foldwise.client.progress import activity
from foldwise.client.requests import request_of
from foldwise.display import views
from foldwise.display.terminal import printable, show, show_json

if TYPE_CHECKING:
    from foldwise.cli.in_process import InProcess

Fields = dict[str, Any]


class Saves(NamedTuple):
    report: Path | None
    predictions: Path | None
    model: Path | None


def plan(
    url: str | None,
    file: Path,
    spec: Path | None,
    flags: Fields,
    export: Path | None,
    as_json: bool,
) -> None:
    request, format = request_of(spec, {}), _format(export, "csv", "parquet", "arrow")
    _protect([file, spec], flags, [export])
    with connected(url) as client:
        dataset, fields = _upload(client, file, flags)
        with activity("Planning"):
            made = client.plan(dataset, spec=request, indices=False, **fields)
        if export:
            export.write_bytes(client.export_plan(made, format))
        if as_json:
            show_json(made)
            return
        with activity("Auditing"):
            checks = client.audit(made)
        show(views.plan(made, client.picture(made), [*dataset.checks, *checks]))


def run(
    url: str | None,
    file: Path,
    spec: Path | None,
    flags: Fields,
    predictions: Path | None,
    saves: Saves,
    as_json: bool,
) -> None:
    request, format = request_of(spec, {}), _format(saves.predictions, "csv", "parquet", "json")
    _protect([file, spec, predictions], flags, saves)
    _require(request | flags, "target_column", "--target")
    if not predictions and "predictions_dataset_id" not in request:
        _require(request | flags, "model", "--model")
    with connected(url) as client:
        dataset, fields = _upload(client, file, flags)
        if predictions:
            fields["predictions"] = predictions
        if saves.model:
            fields.setdefault("refit", True)
        result = client.evaluate(dataset, spec=request, **fields)
        _show_result(client, result, as_json, kept=bool(url))
        if saves.report:
            saves.report.write_bytes(client.download(result, "report"))
        if saves.predictions:
            saves.predictions.write_bytes(client.download(result, "predictions", format))
        if saves.model:
            saves.model.write_bytes(client.download(result, "model"))
    _end_as_gated(result)


def compare_recipes(
    url: str | None,
    file: Path,
    models: Sequence[str],
    specs: Sequence[Path],
    flags: Fields,
    metric: str | None,
    as_json: bool,
) -> None:
    scored = {"metrics": [metric]} if metric else {}
    requests = [{"model": model, **scored} for model in models]
    requests += [request_of(spec, {}) for spec in specs]
    for request in requests:
        _require(request | flags, "target_column", "--target")
    with connected(url) as client:
        dataset, fields = _upload(client, file, flags)
        results = [client.evaluate(dataset, spec=request, **fields) for request in requests]
        _show_comparison(client, results, [*models, *map(str, specs)], metric, as_json)


def compare_jobs(url: str, job_ids: Sequence[str], metric: str | None, as_json: bool) -> None:
    with Client(url) as client:
        results = [client.wait(job_id) for job_id in job_ids]
        names = [f"{views.model_name(result)} {result.job_id}" for result in results]
        _show_comparison(client, results, names, metric, as_json)


def list_jobs(url: str, limit: int, as_json: bool) -> None:
    with Client(url) as client:
        jobs = client.jobs(limit)
    show_json(jobs) if as_json else show(views.jobs(jobs))


def cancel_job(url: str, job_id: str, as_json: bool) -> None:
    with Client(url) as client:
        job = client.cancel(job_id)
    show_json(job) if as_json else show(views.jobs([job]))


def show_job(url: str, job_id: str, as_json: bool) -> None:
    with Client(url) as client:
        result = client.wait(job_id)
        _show_result(client, result, as_json, kept=True)
    _end_as_gated(result)


def _upload(client: "Client | InProcess", file: Path, flags: Fields) -> tuple[Dataset, Fields]:
    """The dataset, and the flags' other fields with any holdout files uploaded."""
    fields = dict(flags)
    options = fields.pop("read", {})

    def holdout(given: float | Path) -> Fields | Dataset:
        if not isinstance(given, Path):
            return {"fraction": given}
        # A file of the same kind was most likely saved in the same way.
        alike = ("encoding", "delimiter", "decimal") if given.name.endswith(file.suffix) else ()
        shared = {name: options[name] for name in alike if name in options}
        return client.upload(given, **shared)

    table = sys.stdin.buffer.read() if file == Path("-") else file
    with activity("Reading the table"):
        dataset = client.upload(table, **options)
        if "holdouts" in fields:
            fields["holdouts"] = {name: holdout(it) for name, it in fields["holdouts"].items()}
    return dataset, fields


def _show_result(
    client: "Client | InProcess", result: Result, as_json: bool, *, kept: bool
) -> None:
    if as_json:
        show_json(result)
        _tell_why_gate_failed(result, "Gate failed")
        return
    plan = client.get_plan(result.plan_id, indices=False)
    show(views.result(result, plan, client.picture(plan), with_id=kept))


def _show_comparison(
    client: "Client | InProcess",
    results: list[Result],
    names: list[str],
    metric: str | None,
    as_json: bool,
) -> None:
    comparison = client.compare(results, metric)
    show_json(comparison) if as_json else show(views.comparison(comparison, results, names))
    for result, name in zip(results, names, strict=True):
        _tell_why_gate_failed(result, f"Gate failed for {name}")
    _end_as_gated(*results)


def _tell_why_gate_failed(result: Result, lead: str) -> None:
    for reason in result.verdict.reasons if result.verdict else ():
        click.echo(printable(f"{lead}: {reason}"), err=True)


def _end_as_gated(*results: Result) -> None:
    if any(result.verdict and not result.verdict.passed for result in results):
        raise click.exceptions.Exit(GATE_FAILED)


def _require(request: Mapping[str, Any], field: str, flag: str) -> None:
    """Say so before the engine has been loaded and the table read."""
    if field not in request and "plan_id" not in request:
        raise click.UsageError(f"Give {flag}, or a --spec that has `{field}`.")


def _format(path: Path | None, *formats: str) -> str:
    format = path.suffix[1:].lower() if path else formats[0]
    if format not in formats:
        raise click.UsageError(f"{str(path)!r} must end in one of: .{', .'.join(formats)}.")
    return format


def _protect(inputs: Sequence[Path | None], flags: Fields, outputs: Sequence[Path | None]) -> None:
    read = [*inputs, *flags.get("holdouts", {}).values()]
    taken = {path.resolve() for path in read if isinstance(path, Path)}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{str(path)!r} is named twice, and would be overwritten.")
        taken.add(path.resolve())
