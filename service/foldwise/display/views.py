"""Plans, results, comparisons and jobs, as parts to print."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

from msgspec.structs import replace
from rich.console import Group, RenderableType
from rich.text import Text

from foldwise.client import Comparison, Job, Plan, Result
from foldwise.contract.checks import SEVERITIES, Check
from foldwise.contract.external import EXTERNAL
from foldwise.contract.plans import Split
from foldwise.contract.results import Interval, ThresholdSelection
from foldwise.contract.summaries import Picture
from foldwise.display.picture import MOST_FOLDS, Drawing
from foldwise.display.terminal import Figures, number, table, text

Parts = Iterator[RenderableType]

COLOURS = {"info": "dim", "warning": "yellow", "error": "red", "failed": "red"}
COLOURS |= {"succeeded": "green", "running": "cyan", "queued": "dim", "canceled": "dim"}
FOLD_METRICS = 4
MOST_CLASSES = 4

# A column is shown if the plan's evidence has it.
EVIDENCE: dict[str, Callable[[Split], object]] = {
    "train>": lambda split: f"{split.train_rows:,}",
    "test>": lambda split: f"{split.test_rows:,}",
    "test groups>": lambda split: split.test_groups and f"{split.test_groups:,}",
    "test from": lambda split: _moment(split.test_start),
    "to": lambda split: _moment(split.test_end),
    "test classes": lambda split: _classes(split.test_class_counts),
}


def plan(plan: Plan, picture: Picture | None, checks: Sequence[Check]) -> Parts:
    subject = f"{plan.target_column} ({plan.task})" if plan.target_column else "a table"
    yield Group(text(f"Plan for {subject}", "bold"), _method(plan, plan.rows))
    if picture:
        yield Drawing(picture)
    splits = {str(fold.fold): fold.split for fold in plan.folds[:MOST_FOLDS]}
    splits |= {name: holdout.split for name, holdout in plan.holdouts.items()}
    shown = {name: of for name, of in EVIDENCE.items() if any(map(of, splits.values()))}
    rows = ([name, *(of(split) or "" for of in shown.values())] for name, split in splits.items())
    yield Group(Figures(["fold>", *shown], rows), *_more(plan))
    yield from _checks(checks)
    yield text(f"plan {plan.id}, fingerprint {plan.fingerprint[:16]}", "dim")


def result(
    result: Result, plan: Plan | None = None, picture: Picture | None = None, with_id: bool = False
) -> Parts:
    positive = "" if result.positive_label is None else f" = {result.positive_label}"
    title = f"{model_name(result)} for {result.target_column}{positive}"
    yield Group(text(title, "bold"), _method(result, plan.rows if plan else None))
    if picture:
        yield Drawing(picture)

    names = sorted(result.aggregated_metrics, key=lambda name: name != result.primary_metric)
    yield Group(_fold_scores(result, names[:FOLD_METRICS]), *_more(result))
    yield from _choices(result)
    yield _aggregates(result, names)
    yield from _checks(result.checks)
    if verdict := result.verdict:
        words, colour = ("Gate passed", "green") if verdict.passed else ("Gate failed", "red")
        lines = [["-", reason] for reason in verdict.reasons]
        lines += [["accepted", f"{it.message} Reason: {it.reason}"] for it in verdict.accepted]
        yield Group(text(words, f"bold {colour}"), *([table(["", ""], lines)] if lines else []))
    if with_id:
        yield text(f"job {result.job_id}", "dim")


def comparison(
    comparison: Comparison, results: Sequence[Result] = (), names: Sequence[str] = ()
) -> Parts:
    """Jobs go by their place in the list, since names can be long and ranks can be shared."""
    name_of = {result.job_id: name for result, name in zip(results, names, strict=True)}
    place = {it.job_id: place for place, it in enumerate(comparison.ranking, 1)}
    ranking = (
        [f"#{place[it.job_id]}", name_of.get(it.job_id, it.job_id), number(it.mean)]
        for it in comparison.ranking
    )
    yield table([">", "job", f"{comparison.metric}>"], ranking)
    pairs = (
        [
            f"#{place[pair.a]} - #{place[pair.b]}",
            number(pair.mean_difference),
            _interval(pair.interval),
            number(pair.p_adjusted),
        ]
        for pair in sorted(comparison.pairs, key=lambda it: sorted([place[it.a], place[it.b]]))
    )
    yield Figures(["pair", "difference>", "95% interval>", "p, adjusted>"], pairs)

    # A leak flatters every job alike, and the ranking would not show it.
    found = list(comparison.checks)
    for result in results:
        for check in (it for it in result.checks if it.severity != "info"):
            shared = all(check in other.checks for other in results)
            own = replace(check, message=f"#{place[result.job_id]}: {check.message}")
            found.append(check if shared else own)
    yield from _checks(found)


def jobs(jobs: Sequence[Job]) -> Parts:
    def status(job: Job) -> Text:
        progress = f" {job.progress.completed}/{job.progress.total}"
        return text(job.status + (progress if job.status == "running" else ""), COLOURS[job.status])

    rows = (
        [job.id, status(job), job.model_type or "predictions", job.target_column, _age(job)]
        for job in jobs
    )
    yield Figures(["job", "status", "model", "target", "age>"], rows) if jobs else text("No jobs.")


def model_name(result: Result) -> str:
    if result.recipe is None:
        return "predictions"
    model = result.recipe.model
    return str(model.params["class"]).rpartition(".")[2] if model.type == EXTERNAL else model.type


def _method(plan: Plan | Result, rows: int | None) -> Text:
    config = plan.cv_config
    method = str(config.cv_type)
    if config.cv_nested_type:
        method += f" ({config.cv_nested_type})"
    if by := config.group_column or config.time_column:
        method += f" by {', '.join(by) if isinstance(by, list) else by}"
    inner = f", each with {config.inner_folds} inner" if config.inner_folds else ""
    size = "" if rows is None else f"{rows:,} rows, "
    return text(f"{size}{method}, {len(plan.folds):,} folds{inner}", "dim")


def _more(plan: Plan | Result) -> Parts:
    if len(plan.folds) > MOST_FOLDS:
        yield text(f"      and {len(plan.folds) - MOST_FOLDS:,} more", "dim")


def _fold_scores(result: Result, names: Sequence[str]) -> RenderableType:
    rows = (
        [fold.fold, f"{fold.split.train_rows:,}", f"{fold.split.test_rows:,}"]
        + [number(fold.metrics[name]) for name in names]
        for fold in result.folds[:MOST_FOLDS]
    )
    return Figures(["fold>", "train>", "test>", *(f"{name}>" for name in names)], rows)


def _choices(result: Result) -> Parts:
    def row(name: object, params: Mapping[str, Any], cut: ThresholdSelection | None) -> list[Any]:
        chosen = {**params, **({"threshold": cut.threshold} if cut else {})}
        spelled = (
            f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in chosen.items()
        )
        return [name, "  ".join(spelled)]

    nested = result.nested_cv
    folds = nested.folds[:MOST_FOLDS] if nested else []
    rows = [row(fold.fold, fold.best_params, fold.threshold_selection) for fold in folds]
    final = result.tuning.best_params if result.tuning else {}
    rows.append(row("final", final, nested.threshold_selection if nested else None))
    if any(chosen for _, chosen in rows):
        yield table(["fold>", "chosen"], rows)


def _aggregates(result: Result, names: Sequence[str]) -> RenderableType:
    def row(name: str) -> list[Text]:
        of = result.aggregated_metrics[name]
        cells = [name, number(of.mean), number(of.std), _interval(of.interval)]
        cells.append(number(result.baseline.metrics.get(name)))
        cells += [number(holdout.metrics.get(name)) for holdout in result.holdouts.values()]
        return [text(cell, "bold" if name == result.primary_metric else "") for cell in cells]

    headings = ["metric", "mean>", "std>", "95% interval>", "baseline>"]
    return Figures([*headings, *(f"{name}>" for name in result.holdouts)], map(row, names))


def _checks(checks: Sequence[Check]) -> Parts:
    distinct = {(check.code, check.message): check for check in checks}.values()
    rows = [
        [
            text(check.severity, COLOURS[check.severity]),
            text(f"{check.message} {check.remedy} ") + text(f"[{check.code}]", "dim"),
        ]
        for check in sorted(distinct, key=lambda it: -SEVERITIES.index(it.severity))
    ]
    if rows:
        yield table(["", ""], rows)


def _interval(interval: Interval | None) -> str:
    return f"{number(interval.low)} to {number(interval.high)}" if interval else "-"


def _age(job: Job) -> str:
    seconds = max(0, int((datetime.now(UTC) - job.created_at).total_seconds()))
    units = {"d": 86_400, "h": 3_600, "m": 60}
    whole = (f"{seconds // size}{unit}" for unit, size in units.items() if seconds >= size)
    return next(whole, f"{seconds}s")


def _moment(moment: object) -> str:
    return "" if moment is None else str(moment).replace("T", " ")


def _classes(counts: Mapping[str, int] | None) -> str:
    if counts and len(counts) > MOST_CLASSES:
        return f"{sum(map(bool, counts.values())):,} of {len(counts):,}"
    return ", ".join(f"{label}: {count:,}" for label, count in (counts or {}).items())
