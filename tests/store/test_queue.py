"""The store's guarantees, on a real Redis with no API and no worker."""

import asyncio
from itertools import count

import msgspec
import pytest

from foldwise.contract.jobs import JobRequest
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.settings import Settings
from foldwise.store import jobs, records, units
from foldwise.store.records import Ref
from foldwise.store.store import Store
from tests.support.cluster import RedisServer

pytestmark = pytest.mark.anyio

WORKER = units.WorkerInfo(id="one", sklearn="1", lease_ms=60_000)
FLEETING = units.WorkerInfo(id="two", sklearn="1", lease_ms=0)
SUMMARY = jobs.Summary(
    dataset_id="d", plan_id="p", target_column="y", model_type=None, has_model=False, pieces=3
)


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    yield server
    server.kill()


@pytest.fixture
async def store(redis, tmp_path):
    redis.client.flushall()
    store = Store(Settings(redis_url=redis.url, data_dir=str(tmp_path)))
    async with store.running():
        yield store


def write(sink):
    sink.write(b"bytes")


def files(tmp_path):
    return [path for path in tmp_path.rglob("*") if path.is_file()]


async def dataset(store, name="d"):
    return (await records.create(store, Ref("red", "datasets", name), SUMMARY, {"table": write}))[0]


async def submit(store, name="j", stages=(2, 1), uses=(), namespace="red", **options):
    order = jobs.Order(job_id=name, request_id=None, timeout=9, spec=msgspec.Raw(b"1"), inputs={})
    ref = Ref(namespace, "jobs", name)
    return await jobs.submit(store, ref, SUMMARY, order, units=list(stages), uses=uses, **options)


async def state(store, job):
    return jobs.describe(await records.get(store, job.ref))


async def claim(store, worker=WORKER, most=9):
    return await units.claim(store, worker, most, held=())


async def output(store, job, name="result"):
    blobs = await store.save(str(job.ref), {name: write})
    return units.UnitBlob(name=name, owner=job.ref, value=blobs[name])


async def test_a_stage_starts_when_the_one_before_is_done_and_sees_its_scratch(store):
    job = await submit(store)
    for unit in (first := await claim(store)):
        assert not await claim(store)
        scratch = units.UnitBlob(name=unit.unit, owner=None, value=b"\0\xff")
        assert await units.complete(store, unit, 1, [scratch])
    (last,) = await claim(store)
    assert last.earlier == {unit.unit: b"\0\xff" for unit in first} and len(first) == 2
    assert await units.complete(store, last, 1, [])
    assert (await state(store, job)).status == "succeeded"


async def test_a_lost_lease_writes_nothing_and_its_blobs_are_swept(store, tmp_path):
    job = await submit(store, stages=[1])
    (stale,) = await claim(store, FLEETING)
    await units.heartbeat(store, WORKER, [])
    (fresh,) = await claim(store)
    assert await units.heartbeat(store, FLEETING, [stale]) == [stale]
    assert not await units.complete(store, stale, 3, [await output(store, job)])
    await units.report_progress(store, stale, 2)
    await units.give_back(store, stale, units.RetryPolicy(error=units.WORKER_LOST.error, tries=1))
    await store.sweep()

    assert not files(tmp_path)
    unchanged = await state(store, job)
    assert (unchanged.status, unchanged.progress.completed) == ("running", 0)
    assert await units.complete(store, fresh, 3, [])


async def test_handing_in_twice_keeps_what_the_first_time_stored(store):
    job = await submit(store, stages=[1])
    (unit,), result = await claim(store), await output(store, job)
    assert [await units.complete(store, unit, 3, [result]) for _ in range(2)] == [True, False]
    await store.sweep()
    assert await store.load((await records.get(store, job.ref)).blobs["result"]) == b"bytes"


async def test_a_job_that_takes_every_worker_down_fails_in_the_end(store):
    job = await submit(store, stages=[1])
    for _ in range(units.MOST_LOST_LEASES):
        assert await claim(store, FLEETING)
        await units.heartbeat(store, WORKER, [])
    assert (await state(store, job)).error.code == "worker_lost"


async def test_a_job_that_has_used_time_lets_a_newer_one_go_first(store):
    await submit(store, "long", stages=[1000])
    (unit,) = await claim(store, most=1)
    await submit(store, "short", stages=[1])
    await asyncio.sleep(0.2)
    await units.complete(store, unit, 1, [])
    assert "short" in [unit.job.id for unit in await claim(store, most=2)]


async def test_each_namespace_has_its_own_limit_on_waiting_jobs(store):
    limits = Limits(max_waiting_jobs=1)
    await submit(store, "first", limits=limits)
    with pytest.raises(Refusal, match="FOLDWISE_MAX_WAITING_JOBS") as refusal:
        await submit(store, "second", limits=limits)
    assert refusal.value.status == 429
    await submit(store, "second", namespace="blue", limits=limits)
    await claim(store)
    await submit(store, "second", limits=limits)


async def test_a_job_cannot_use_a_dataset_that_was_deleted_even_if_it_is_back(store):
    deleted = await dataset(store)
    await records.delete(store, deleted.ref, cascade=False)
    await dataset(store)
    with pytest.raises(Refusal, match="no dataset"):
        await submit(store, uses=[deleted])


async def test_two_writers_of_one_record_leave_one_blob(store, tmp_path):
    first, second = await asyncio.gather(dataset(store), dataset(store))
    assert first == second and len(files(tmp_path)) == 1


async def test_a_cascade_leaves_only_counters_in_redis(store, redis):
    used = await dataset(store)
    await submit(store, uses=[used], idempotency=jobs.Idempotency.of("red", "key", JobRequest()))
    unit, _ = await claim(store)
    await units.complete(store, unit, 1, [units.UnitBlob(name="a", owner=None, value=b"1")])
    await records.delete(store, used.ref, cascade=True)
    assert set(redis.client.keys()) == {
        b"foldwise:deletions",
        b"foldwise:red:serial",
        b"foldwise:statuses",
        b"foldwise:waiting",
    }
    assert not any((await units.census(store)).jobs.values())


async def test_a_delete_takes_what_a_killed_worker_had_written_and_no_more(store, tmp_path):
    deleted, kept = await submit(store, "a"), await submit(store, "ab")
    await output(store, deleted)
    in_progress = await output(store, kept)
    await records.delete(store, deleted.ref, cascade=False)
    assert files(tmp_path) == [await store.fetch(in_progress.value)]


async def test_dying_before_any_command_leaves_a_job_that_runs_or_nothing(
    store, redis, tmp_path, monkeypatch
):
    monkeypatch.setattr("foldwise.store.store.RESERVATION_MS", 300)
    run = store.run
    for survived in count():
        commands = count()

        async def mortal(*values, survived=survived, commands=commands, **arguments):
            if next(commands) == survived:
                raise InterruptedError
            return await run(*values, **arguments)

        store.run = mortal
        try:
            await submit(store, uses=[await dataset(store)])
        except InterruptedError:
            store.run = run
        else:
            break
        await asyncio.sleep(0.3)
        await store.sweep()
        assert not await claim(store) and not (await records.page(store, "red", "jobs", 9, None))[0]
        assert len(files(tmp_path)) == len(
            (await records.page(store, "red", "datasets", 9, None))[0]
        )
    store.run = run
    assert survived >= 3 and await claim(store)


async def test_a_record_from_a_newer_foldwise_is_neither_read_nor_run(store, redis):
    job = await submit(store)
    redis.client.hincrby(f"foldwise:{job.ref}", "format", 1)
    assert not await claim(store)
    with pytest.raises(Refusal, match="Upgrade"):
        await state(store, job)


async def test_time_in_which_the_service_was_down_is_not_spent(store, redis):
    job = await submit(store, stages=[1])
    assert await claim(store, FLEETING)
    redis.client.hincrby(f"foldwise:{job.ref}:run", "since", -86_400_000)
    await units.heartbeat(store, WORKER, [])
    (resumed,) = await claim(store)
    assert resumed.seconds_left > 0


async def test_time_that_a_worker_vouches_for_is_spent(store, redis):
    job = await submit(store, stages=[2])
    held = await claim(store, most=1)
    for _ in range(10):
        redis.client.hincrby(f"foldwise:{job.ref}:run", "since", -1000)
        await units.heartbeat(store, WORKER, held)
    (late,) = await claim(store)
    assert late.seconds_left < 0


async def test_a_job_that_starts_over_keeps_nothing_from_the_old_version(store, tmp_path):
    job = await submit(store, stages=[1, 1])
    (unit,) = await claim(store)
    await units.complete(store, unit, 1, [await output(store, job, "model")])
    upgraded = units.WorkerInfo(id="three", sklearn="2", lease_ms=60_000)
    (unit,) = await claim(store, upgraded) or await claim(store, upgraded)
    model = await output(store, job, "model")
    await units.complete(store, unit, 1, [model])
    await store.sweep()
    assert (await records.get(store, job.ref)).blobs == {"model": model.value}
    assert len(files(tmp_path)) == 1


async def test_a_full_redis_can_be_emptied_by_deleting(store, redis, tmp_path):
    stored = await dataset(store)
    redis.client.config_set("maxmemory", 1)
    try:
        await records.delete(store, stored.ref, cascade=False)
    finally:
        redis.client.config_set("maxmemory", 0)
    assert not files(tmp_path)


async def test_a_missing_file_is_damage_unless_its_record_was_just_deleted(store):
    stored = await dataset(store)
    (await store.fetch(stored.blobs["table"])).unlink()
    with pytest.raises(Refusal, match=r"is missing.*Restore"):
        await store.load(stored.blobs["table"])
    await records.delete(store, stored.ref, cascade=False)
    with pytest.raises(Refusal, match="Try again"):
        await store.load(stored.blobs["table"])


async def test_the_tail_lane_takes_only_the_last_units_of_a_job_that_the_worker_runs(store):
    async def tail(held):
        return await units.claim(store, WORKER, 1, [each.unit for each in held], "tail")

    await submit(store, stages=[4])
    held = await claim(store, most=2)
    assert not await tail(held)  # two are left
    held += await claim(store, most=1)
    assert not await tail([])
    await submit(store, "other", stages=[1])
    assert not await tail(held)  # another job is waiting
    await jobs.cancel(store, await records.get(store, Ref("red", "jobs", "other")))
    (last,) = await tail(held)
    await units.give_back(store, last, long=True)
    assert not await tail(held)
