"""The operator's settings. Each is the environment variable `FOLDWISE_<NAME>`."""

import ipaddress
import re
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, field

from foldwise.contract.base import Positive, Record
from foldwise.contract.limits import GIB, Limits

PREFIX = "FOLDWISE_"
DEFAULT_NAMESPACE = "default"
SHORTEST_KEY = 16

Duration = Annotated[float, Meta(gt=0, le=1e9)]
Section = TypeVar("Section", bound=Record)


class CannotStart(Exception):
    """Why the service will not start, in words for the operator."""


class Settings(Record):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8000
    data_dir: str = ".foldwise"
    redis_url: Annotated[str, Meta(pattern="^(redis|rediss|unix)://")] | None = None
    storage_url: Annotated[str, Meta(pattern="^(file:///|s3://[^/])")] | None = None
    cache_bytes: Positive = 10 * GIB
    retention_days: Duration | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    api_keys: str = ""
    webhook_hosts: str = ""
    webhook_secret: (
        Annotated[str, Meta(pattern="^whsec_([A-Za-z0-9+/]{4}){7,}[A-Za-z0-9+/=]{4}$")] | None
    ) = None

    cores: Positive | None = None
    max_unit_memory_bytes: Positive | None = None
    max_tries: Positive = 3
    lease_seconds: Duration = 10
    drain_seconds: Annotated[float, Meta(ge=0, le=1e9)] = 20
    express_seconds: Duration = 10
    storage_retry_seconds: Duration = 60

    limits: Limits = field(default_factory=Limits)

    def __repr__(self) -> str:
        return "Settings(...)"  # several of them are secrets

    def folder(self, name: str) -> Path:
        """A folder under `data_dir`, which only its owner can enter."""
        root = Path(self.data_dir).absolute()
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            (root / name).mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            raise CannotStart(f"Cannot use `{root}` (`FOLDWISE_DATA_DIR`): {error}.") from None
        return root / name

    def namespaces(self) -> dict[str, str]:
        """The namespace of each API key."""
        found: dict[str, str] = {}
        for number, entry in enumerate(entries(self.api_keys), 1):
            parts = re.fullmatch(rf"(?:([a-z0-9_-]{{1,64}}):)?([!-9;-~]{{{SHORTEST_KEY},}})", entry)
            if not parts or parts[2] in found:
                raise CannotStart(
                    f"Entry {number} of `FOLDWISE_API_KEYS` is not valid. Write `namespace:key`: a "
                    "namespace of lowercase letters, digits, `-` and `_`, and a key of at least "
                    f"{SHORTEST_KEY} characters that no other entry has."
                )
            found[parts[2]] = parts[1] or DEFAULT_NAMESPACE
        return found


def read_settings(environment: Mapping[str, str]) -> Settings:
    _refuse_misspellings(environment)
    limits = read_limits(environment)
    settings = msgspec.structs.replace(_read(Settings, environment), limits=limits)
    if settings.api_keys and not settings.namespaces():
        raise CannotStart("`FOLDWISE_API_KEYS` is set, but holds no key.")
    if settings.webhook_hosts and not settings.webhook_secret:
        raise CannotStart("`FOLDWISE_WEBHOOK_HOSTS` needs `FOLDWISE_WEBHOOK_SECRET` to sign with.")
    return settings


def read_limits(environment: Mapping[str, str]) -> Limits:
    return _read(Limits, environment)


def _refuse_misspellings(environment: Mapping[str, str]) -> None:
    """Other unknown names pass: clients have some, and Kubernetes adds its own."""
    known = [name.upper() for name in Settings.__struct_fields__ + Limits.__struct_fields__]
    given = {name.removeprefix(PREFIX) for name in environment if name.startswith(PREFIX)}
    for name in given - {*known, "API_KEY"}:
        for meant in get_close_matches(name, known, n=1, cutoff=0.85):
            raise CannotStart(f"There is no `{PREFIX}{name}`. Did you mean `{PREFIX}{meant}`?")


def _read(section: type[Section], environment: Mapping[str, str]) -> Section:
    values: dict[str, Any] = {}
    for setting in msgspec.structs.fields(section):
        variable = PREFIX + setting.name.upper()
        if text := environment.get(variable, "").strip():
            try:
                values[setting.name] = msgspec.convert(text, setting.type, strict=False)
            except msgspec.ValidationError as error:
                raise CannotStart(f"`{variable}` is not valid: {error}.") from None
    return section(**values)


def entries(setting: str) -> list[str]:
    return setting.replace(",", " ").split()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
