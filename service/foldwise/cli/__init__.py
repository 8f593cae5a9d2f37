"""The `foldwise` command. Commands import what they need when they run, so `--help` is instant."""

import click

from foldwise.cli import commands, service

COMMANDS = [*commands.COMMANDS, service.serve, service.api, service.worker]


@click.group(commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="foldwise")
def main() -> None:
    """Cross-validation, here or on a service: plans anyone can check, scores you can trust."""
