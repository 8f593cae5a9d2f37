"""A real service, behind a network that fails as each test says."""

import socket
import time
from email.utils import formatdate

import httpx
import pytest

from foldwise import Client
from foldwise.client import Refused, Unreachable
from foldwise.client.link import BlockingLink
from tests.support.examples import endless_job, frame, quick_job


class Network(httpx.HTTPTransport):
    """An exception strikes after the service has done the work; a response stands in for it."""

    def __init__(self, *mishaps):
        super().__init__()
        self.mishaps, self.requests = list(mishaps), 0

    def handle_request(self, request):
        self.requests += 1
        mishap = self.mishaps.pop(0) if self.mishaps else None
        if isinstance(mishap, httpx.Response):
            return mishap
        response = super().handle_request(request)
        if mishap:
            response.close()
            raise mishap
        return response


@pytest.fixture
def pauses(monkeypatch):
    asked = []

    async def sleep(_, seconds):
        asked.append(seconds)

    monkeypatch.setattr(BlockingLink, "sleep", sleep)
    return asked


def jobs_on(client, request):
    return [job for job in client.jobs() if job.dataset_id == request["dataset_id"]]


def test_a_lost_answer_starts_no_second_job(api, url, client, pauses):
    request = quick_job(api)
    network = Network(httpx.ReadError("lost"), httpx.Response(502), None, httpx.ReadError("lost"))
    with Client(url, transport=network) as flaky:
        result = flaky.evaluate(**request)
    assert [job.id for job in jobs_on(client, request)] == [result.job_id]
    assert len(pauses) == 3


def test_ones_own_key_gives_the_same_job_again(api, client):
    request = quick_job(api)
    first, again = (client.submit(**request, idempotency_key=request["dataset_id"]) for _ in "12")
    assert first.id == again.id != client.submit(**request).id


def test_ctrl_c_before_the_jobs_id_arrives_still_cancels_it(api, url, client):
    request = endless_job(api)
    network = Network(KeyboardInterrupt())
    with Client(url, transport=network) as interrupted, pytest.raises(KeyboardInterrupt):
        interrupted.evaluate(**request)
    assert [job.status for job in jobs_on(client, request)] == ["canceled"]


def test_a_repeated_upload_sends_the_whole_file_again(url, client, tmp_path, pauses):
    frame().to_csv(path := tmp_path / "table.csv", index=False)
    with Client(url, transport=Network(httpx.ReadError("lost"))) as flaky:
        assert flaky.upload(path).id == client.upload(path.read_bytes()).id
    assert len(pauses) == 1


@pytest.mark.parametrize("as_date", [False, True])
def test_a_retry_comes_no_sooner_than_asked(url, pauses, as_date):
    after = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    network = Network(httpx.Response(429, headers={"Retry-After": after}))
    with Client(url, transport=network, retry_seconds=1000) as client:
        client.jobs()
    assert pauses == [pytest.approx(600, abs=60)]


def test_a_wait_longer_than_allowed_is_an_error_at_once(url, pauses):
    problem = {"title": "", "status": 503, "code": "redis_unavailable", "detail": "It is down."}
    network = Network(httpx.Response(503, json=problem, headers={"Retry-After": "61"}))
    with Client(url, transport=network) as client, pytest.raises(Unreachable, match="It is down"):
        client.jobs()
    assert pauses == []


def test_a_refusal_is_not_repeated(url):
    with Client(url, transport=(network := Network())) as client, pytest.raises(Refused):
        client.get_job("absent")
    assert network.requests == 1


def test_a_service_that_has_answered_is_waited_for(url, pauses):
    with Client(url, transport=Network(None, httpx.ConnectError("restarting"))) as client:
        assert client.catalog() == client.catalog()


def test_an_address_that_never_answered_fails_at_once_and_shows_no_password(pauses):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with Client(f"http://me:secret@{address}") as client, pytest.raises(Unreachable) as error:
            client.jobs()
    assert f"http://{address}" in str(error.value) and pauses == []


@pytest.mark.parametrize("status", [200, 302, 404])
def test_another_kind_of_server_is_named_as_such(url, status):
    network = Network(httpx.Response(status, text="<html>"))
    with (
        Client(url, transport=network) as client,
        pytest.raises(Unreachable, match="is a foldwise"),
    ):
        client.jobs()


@pytest.mark.parametrize("url", ["localhost:8000", "http://", "http://127.0.0.1:port"])
def test_a_malformed_address_is_refused(url):
    with pytest.raises(Refused, match="must look like"):
        Client(url)
