"""Where a command's work is done, and the ways in which a command ends."""

import gc
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from foldwise.cli.service import STOP_SIGNALS
from foldwise.client import Client, FoldwiseError
from foldwise.display.terminal import printable

if TYPE_CHECKING:
    from foldwise.cli.in_process import InProcess

# Not 1, which is also how Python ends after a fault of ours.
GATE_FAILED = 3


@contextmanager
def plain_endings() -> Iterator[None]:
    """Errors become one message. The first stop signal unwinds; later ones let that finish."""
    received = signal.SIGINT.value

    def stop(number: int, _: object) -> None:
        nonlocal received
        received = number
        _ignore_stops()
        raise KeyboardInterrupt

    handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    for number, handler in handlers.items():
        if handler != signal.SIG_IGN:  # as under nohup
            signal.signal(number, stop)
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly
    except (FoldwiseError, OSError) as error:
        raise click.ClickException(printable(error)) from None
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        raise click.exceptions.Exit(128 + received) from None
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextmanager
def connected(url: str | None) -> Iterator["Client | InProcess"]:
    if url:
        with Client(url) as client:
            yield client
    else:
        # Loading the engine makes many objects and no garbage, so collections only slow it down.
        gc.disable()
        from foldwise.cli.in_process import InProcess

        gc.freeze()
        gc.enable()
        yield InProcess()


def _ignore_stops() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
