"""What a worker and its children say to each other: MessagePack, each message after its length."""

import struct

import msgspec

from foldwise.contract.base import Record
from foldwise.contract.jobs import JobError

LENGTH = struct.Struct("!Q")


class Assignment(Record):
    """A unit. Its blobs are given as paths, except for small scratch ones."""

    job_id: str
    spec: bytes
    inputs: dict[str, str]
    scratch_files: dict[str, str]
    scratch_bytes: dict[str, bytes]
    saved_under: str | None
    stage: int
    index: int
    cores: int


class Ready(Record, tag=True):
    sklearn: str


class PieceDone(Record, tag=True):
    pass


class Done(Record, tag=True):
    """`kept` blobs belong to the unit's job or call, and `shared` ones to the called job."""

    pieces: int
    kept: dict[str, memoryview] = {}
    shared: dict[str, memoryview] = {}
    scratch: dict[str, memoryview] = {}


class Failed(Record, tag=True):
    """A failure that another try would only repeat, unless it is `transient`."""

    error: JobError
    transient: bool = False


Reply = Ready | PieceDone | Done | Failed


def frame(message: Record) -> bytearray:
    framed = bytearray(LENGTH.size)
    msgspec.msgpack.Encoder().encode_into(message, framed, LENGTH.size)
    LENGTH.pack_into(framed, 0, len(framed) - LENGTH.size)
    return framed
