from pathlib import Path

import msgspec
import pytest

from foldwise.contract.limits import Limits
from foldwise.settings import CannotStart, Settings, read_settings

KEY = "0123456789abcdef"


def test_settings_and_limits_come_from_variables():
    settings = read_settings(
        {"FOLDWISE_PORT": "81", "FOLDWISE_MAX_ROWS": "5", "FOLDWISE_CORES": ""}
    )
    assert (settings.port, settings.limits.max_rows, settings.cores) == (81, 5, None)


def test_the_variables_of_clients_and_of_kubernetes_are_left_alone():
    names = ("URL", "API_KEY", "SERVICE_HOST", "REDIS_PORT", "WORKER_PORT_8000_TCP")
    assert read_settings({f"FOLDWISE_{name}": "x" for name in names}) == Settings()


def test_each_key_has_a_namespace():
    settings = read_settings({"FOLDWISE_API_KEYS": f"red:{KEY}1, red:{KEY}2,{KEY}3"})
    assert list(settings.namespaces().values()) == ["red", "red", "default"]
    assert KEY not in repr(settings)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "eighty"),
        ("RETENTION_DAY", "30"),
        ("MAX_ROWS", "1.5"),
        ("LEASE_SECONDS", "0"),
        ("STORAGE_URL", "ftp://files"),
        ("REDIS_URL", f"user:{KEY}@somewhere"),
        ("API_KEYS", "red:short"),
        ("API_KEYS", ","),
        ("API_KEYS", f"a/b:{KEY}"),
        ("API_KEYS", f"red:{KEY},blue:{KEY}"),
        ("WEBHOOK_SECRET", KEY),
        ("WEBHOOK_HOSTS", "hooks.example"),
    ],
)
def test_a_faulty_setting_is_named_but_never_shown(name, value):
    with pytest.raises(CannotStart, match=f"FOLDWISE_{name}") as refusal:
        read_settings({f"FOLDWISE_{name}": value})
    assert KEY not in str(refusal.value)


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parents[2] / "docs" / "operations.md").read_text("utf-8")
    names = {field.name for kind in (Settings, Limits) for field in msgspec.structs.fields(kind)}
    assert {name for name in names if f"`FOLDWISE_{name.upper()}`" not in manual} == {"limits"}
