"""Flags that fill in a request. Each stands for one field of the API, and is named after it."""

import csv
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import click


class Form(NamedTuple):
    """How a flag is typed, and how that becomes the field's value."""

    options: dict[str, Any]
    read: Callable[[Any], Any] = lambda given: given


def _value(text: str) -> Any:
    from foldwise.client.specs import read_value

    return read_value(text)


def _items(given: tuple[str, ...]) -> list[str]:
    return [item for row in csv.reader(given, skipinitialspace=True) for item in row]


def _pairs(given: tuple[str, ...], read: Callable[[str], Any] = str) -> dict[str, Any]:
    pairs = [entry.partition("=") for entry in given]
    if not all(name and value for name, _, value in pairs):
        raise ValueError("write NAME=VALUE")
    for name, count in Counter(name for name, _, _ in pairs).items():
        if count > 1:
            raise ValueError(f"`{name}` is given twice")
    return {name: read(value) for name, _, value in pairs}


def _acceptances(given: tuple[str, ...]) -> list[dict[str, str | None]]:
    findings = ((*name.partition(":"), reason) for name, reason in _pairs(given).items())
    return [
        {"code": code, "column": column or None, "reason": why} for code, _, column, why in findings
    ]


def _steps(given: tuple[str, ...]) -> list[Any]:
    return [step for entry in given for step in _value(f"[{entry}]")]


def _one_or_more(given: tuple[str, ...]) -> str | list[str]:
    names = _items(given)
    return names[0] if len(names) == 1 else names


def _fraction_or_file(given: str) -> float | Path:
    with suppress(ValueError):
        return float(given)
    if not Path(given).exists():
        raise ValueError(f"{given!r} is neither a fraction, such as 0.2, nor a file")
    return Path(given)


def _many(metavar: str, read: Callable[[Any], Any]) -> Form:
    return Form({"multiple": True, "metavar": metavar}, read)


NAME, COLUMN, TEXT = (Form({"metavar": word}) for word in ("NAME", "COLUMN", "TEXT"))
WHOLE, NUMBER = Form({"type": int, "metavar": "N"}), Form({"type": float, "metavar": "X"})
SWITCH = Form({"is_flag": True, "default": None})
NAMES, COLUMNS, TEXTS = _many("NAMES", _items), _many("COLUMNS", _items), _many("TEXT", list)
GROUP = _many("COLUMNS", _one_or_more)
ROWS = _many("ROWS", lambda given: [int(row) for row in _items(given)])
STEPS = _many("STEPS", _steps)
VALUES = _many("NAME=VALUE", lambda given: _pairs(given, _value))
BY_COLUMN = _many("COLUMN=TEXT", _pairs)
ACCEPTED = _many("CODE[:COLUMN]=REASON", _acceptances)
HOLDOUT = Form({"metavar": "X|FILE"}, _fraction_or_file)


class Flag(click.Option):
    def __init__(self, section: str, field: str, form: Form, help: str, *names: str) -> None:
        """`field` is a dotted path. The flag takes its last word, unless `names` are given."""
        self.section, self.path, self.form = section, field.split("."), form
        names = names or (f"--{self.path[-1].replace('_', '-')}",)
        super().__init__([*names, "_".join(self.path)], help=help, **form.options)


class Command(click.Command):
    """A command that drops no flag, and whose help lists them in sections."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click would keep the last value, so that a second --spec took away the first one's gate.
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for param, count in Counter(given).items():
            if count > 1 and not param.multiple:
                raise click.BadParameter("it is given twice.", ctx, param)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        def section(param: click.Parameter) -> str:
            return param.section if isinstance(param, Flag) else "Options"

        shown = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        shown.sort(key=lambda param: isinstance(param, Flag))
        for title, params in groupby(shown, section):
            with formatter.section(title):
                formatter.write_dl([row for it in params if (row := it.get_help_record(ctx))])


def fields_of(given: Mapping[str, Any]) -> dict[str, Any]:
    """The nested fields that the running command's flags set."""
    fields: dict[str, Any] = {}
    for flag in click.get_current_context().command.params:
        if isinstance(flag, Flag) and given[str(flag.name)] not in (None, ()):
            holder = fields
            for name in flag.path[:-1]:
                holder = holder.setdefault(name, {})
            try:
                holder[flag.path[-1]] = flag.form.read(given[str(flag.name)])
            except (ValueError, csv.Error) as error:
                raise click.BadParameter(f"{error}.", param=flag) from None
    return fields
