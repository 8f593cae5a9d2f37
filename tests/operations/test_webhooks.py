import pytest
from standardwebhooks import Webhook

from foldwise.contract.problems import Refusal
from foldwise.settings import Settings
from foldwise.webhooks import allowed_url
from tests.support.calls import finished, ok, refused, submit
from tests.support.examples import endless_job, quick_job


def test_a_webhook_is_signed_retried_and_not_redirected(guarded, receiver):
    api, receiver.statuses = guarded.red, [307]
    job = finished(
        api, submit(api, **quick_job(api, webhook={"url": f"http://{receiver.address}/done"}))
    )
    tries = [receiver.received.get(timeout=60) for _ in range(2)]
    for path, headers, body in tries:
        event = Webhook(guarded.secret).verify(body, headers)
        assert (path, event["type"], event["data"]) == ("/done", "job.succeeded", job)
    assert len({headers["webhook-id"] for _, headers, _ in tries}) == 1


def test_a_canceled_job_is_announced_too(guarded, receiver):
    api = guarded.red
    job = submit(api, **endless_job(api, webhook={"url": f"http://{receiver.address}"}))
    ok(api.post(f"/v1/jobs/{job['id']}/cancel"))
    _, headers, body = receiver.received.get(timeout=60)
    assert Webhook(guarded.secret).verify(body, headers)["type"] == "job.canceled"


def test_no_host_is_listed_by_default(api, receiver):
    request = quick_job(api, webhook={"url": f"http://{receiver.address}"})
    assert refused(api.post("/v1/jobs", json=request))["code"] == "webhook_not_allowed"


LISTED = Settings(webhook_hosts="Hooks.example, ci.example:8443")


@pytest.mark.parametrize(
    "url", ["https://hooks.example/a", "https://HOOKS.example:443", "https://ci.example:8443"]
)
def test_a_listed_host_is_allowed(url):
    assert allowed_url(url, LISTED).host.endswith(".example")


@pytest.mark.parametrize(
    "url",
    [
        "https://hooks.example:22",
        "https://ci.example",
        "https://hooks.example.other.example",
        "https://hooks.example@other.example",
        "ftp://hooks.example",
        "hooks.example",
        "https://hooks.example:port",
        "",
    ],
)
def test_any_other_address_is_refused(url):
    with pytest.raises(Refusal):
        allowed_url(url, LISTED)
