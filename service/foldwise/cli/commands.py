"""The commands about tables and jobs. They are only declared here; `actions` does the work."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from foldwise.cli import fields
from foldwise.cli.flags import Command, fields_of

TABLE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
SOURCE = click.Path(exists=True, dir_okay=False, path_type=Path)
EXITS = "Exit status: 0 passed, 3 the gate failed, 1 an error, 2 wrong usage, 130 interrupted."


def _output(*names: str, help: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def in_a_folder(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
        if path and not path.parent.is_dir():
            raise click.BadParameter(f"there is no folder {str(path.parent)!r}.")
        return path

    kind = click.Path(dir_okay=False, writable=True, path_type=Path)
    return click.option(*names, type=kind, callback=in_a_folder, help=help)


url = click.option(
    "--url", envvar="FOLDWISE_URL", metavar="URL", help="The service; or set FOLDWISE_URL."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the API's answer alone.")
spec = click.option("--spec", type=SOURCE, help="A request as YAML or JSON. Flags override it.")


@click.command(cls=Command, params=[*fields.PLAN, *fields.READING])
@click.argument("file", type=TABLE)
@spec
@_output("--export", help="Save every fold's rows: .csv, .parquet, .arrow.")
@as_json
@url
def plan(
    file: Path, spec: Path | None, export: Path | None, as_json: bool, url: str | None, **flags: Any
) -> None:
    """Split a table into folds, and audit them.

    Without a URL, the work is done in this process.
    """
    from foldwise.cli import actions, session

    with session.plain_endings():
        actions.plan(url, file, spec, fields_of(flags), export, as_json)


@click.command(
    cls=Command,
    params=[*fields.MODEL, *fields.JOB, *fields.GATE, *fields.PLAN, *fields.READING],
    epilog=EXITS,
)
@click.argument("file", type=TABLE)
@spec
@click.option("--predictions", "given", type=SOURCE, help="Score these in place of a model.")
@_output("--report", help="Save the result as an HTML page.")
@_output("--save-predictions", help="Save predictions: .csv, .parquet or .json.")
@_output("--save-model", help="Fit a final model, and save it as a skops file.")
@as_json
@url
def run(
    file: Path, spec: Path | None, given: Path | None, as_json: bool, url: str | None, **flags: Any
) -> None:
    """Cross-validate a model on a table.

    \b
        foldwise run orders.csv --target late --model logistic_regression
        foldwise run orders.csv --spec job.yaml --min roc_auc=0.8

    Without a URL, the work is done in this process. Ctrl-C cancels the job.
    """
    from foldwise.cli import actions, session

    saves = actions.Saves(flags["report"], flags["save_predictions"], flags["save_model"])
    with session.plain_endings():
        actions.run(url, file, spec, fields_of(flags), given, saves, as_json)


@click.command(cls=Command, params=[*fields.JOB, *fields.PLAN, *fields.READING], epilog=EXITS)
@click.argument("subjects", nargs=-1, required=True, metavar="FILE | JOB_ID JOB_ID...")
@click.option("--model", "models", multiple=True, metavar="NAME", help="A model to run on FILE.")
@click.option("--spec", "specs", multiple=True, type=SOURCE, help="A request to run on FILE.")
@click.option("--metric", metavar="NAME", help="By default, the first job's primary metric.")
@as_json
@url
def compare(
    subjects: tuple[str, ...],
    models: tuple[str, ...],
    specs: tuple[Path, ...],
    metric: str | None,
    as_json: bool,
    url: str | None,
    **flags: Any,
) -> None:
    """Rank models on the same folds, and test each pair.

    \b
        foldwise compare orders.csv --target late --model svc --model gaussian_nb
        foldwise compare orders.csv --spec old.yaml --spec new.yaml
        foldwise compare JOB_ID JOB_ID --url URL
    """
    from foldwise.cli import actions, session

    with session.plain_endings():
        given = fields_of(flags)
        if not (models or specs or given) and len(subjects) > 1:
            actions.compare_jobs(_required(url), subjects, metric, as_json)
        elif len(subjects) == 1 and len(models) + len(specs) > 1:
            file = TABLE.convert(subjects[0], None, None)
            actions.compare_recipes(url, file, models, specs, given, metric, as_json)
        else:
            raise click.UsageError("Give job ids alone, or a file and two of --model or --spec.")


@click.command(cls=Command, epilog=EXITS)
@click.argument("job_id", required=False)
@click.option("--cancel", is_flag=True, help="Stop that job.")
@click.option("--limit", type=click.IntRange(1), default=20, metavar="N", help="How many to list.")
@as_json
@url
def jobs(job_id: str | None, cancel: bool, limit: int, as_json: bool, url: str | None) -> None:
    """List a service's jobs, or wait for one and show its result."""
    from foldwise.cli import actions, session

    with session.plain_endings():
        if job_id is not None:
            (actions.cancel_job if cancel else actions.show_job)(_required(url), job_id, as_json)
        elif cancel:
            raise click.UsageError("--cancel needs the id of a job.")
        else:
            actions.list_jobs(_required(url), limit, as_json)


COMMANDS = [plan, run, compare, jobs]


def _required(url: str | None) -> str:
    if not url:
        raise click.UsageError("Jobs are kept by a service. Give --url, or set FOLDWISE_URL.")
    return url
