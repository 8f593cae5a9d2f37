"""Commands that run the service or one of its parts."""

import os
import signal
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

host = click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
port = click.option("--port", type=int, help="The port, or 0 for any free one.  [default: 8000]")
data_dir = click.option("--data-dir", help="Where local files are kept.  [default: .foldwise]")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def configured(flags: dict[str, object]) -> Iterator[dict[str, str]]:
    """The environment with the flags laid over it. A refusal to start becomes a plain message."""
    from foldwise.settings import PREFIX, CannotStart

    given = {
        PREFIX + name.upper(): str(value) for name, value in flags.items() if value is not None
    }
    try:
        yield {**os.environ, **given}
    except CannotStart as refusal:
        raise click.ClickException(str(refusal)) from None


@click.command()
@host
@port
@data_dir
def serve(**flags: object) -> None:
    """Run the API, a worker and, unless FOLDWISE_REDIS_URL is set, a private Redis."""
    from foldwise.logs import start_logging
    from foldwise.settings import read_settings
    from foldwise.supervisor import running_service

    def stop_once(*_: object) -> None:
        for stop in STOP_SIGNALS:
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    for stop in STOP_SIGNALS:
        if stop != signal.SIGHUP or signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, stop_once)
    with configured(flags) as environment, suppress(KeyboardInterrupt):
        start_logging("serve", read_settings(environment).log_level)
        with running_service(environment) as url:
            click.echo(f"foldwise is ready at {url}")
            while True:
                signal.pause()


@click.command()
@host
@port
@data_dir
@click.option("--listen-fd", type=int, hidden=True)
def api(listen_fd: int | None, **flags: object) -> None:
    """Run the API alone, on FOLDWISE_REDIS_URL and FOLDWISE_STORAGE_URL."""
    from foldwise.listening import listen, require_keys, url_of
    from foldwise.settings import read_settings

    with configured(flags) as environment:
        settings = read_settings(environment)
        listener = listen(settings) if listen_fd is None else socket.socket(fileno=listen_fd)
        require_keys(listener.getsockname()[0], settings)

        from foldwise.api.server import build_server

        server = build_server(settings)
        if listen_fd is None:
            click.echo(f"foldwise is listening at {url_of(listener)}")
        with suppress(KeyboardInterrupt):
            server.run([listener])


@click.command()
@data_dir
def worker(**flags: object) -> None:
    """Run a worker alone, on FOLDWISE_REDIS_URL and FOLDWISE_STORAGE_URL."""
    from foldwise.settings import read_settings
    from foldwise_worker.main import run_worker

    with configured(flags) as environment:
        run_worker(read_settings(environment))
