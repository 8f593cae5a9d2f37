"""Listing and deleting, which datasets, plans and jobs do alike."""

from typing import Annotated

from msgspec import Meta

from foldwise.api.call import Answer, Call, no_content
from foldwise.api.endpoints import Content
from foldwise.contract.base import Request
from foldwise.store import records
from foldwise.store.records import Kind, Stored

DELETED = {204: Content("Deleted, with every copy in storage.")}


class PageQuery(Request):
    limit: Annotated[int, Meta(ge=1, le=1000, description="The most items on a page.")] = 50
    cursor: (
        Annotated[int, Meta(ge=0, lt=2**53, description="The last page's `next_cursor`.")] | None
    ) = None


class CascadeQuery(Request):
    cascade: Annotated[bool, Meta(description="Also delete the jobs that use it.")] = False


async def page(call: Call, kind: Kind) -> tuple[list[Stored], int | None]:
    query = call.query(PageQuery)
    return await records.page(call.store, call.namespace, kind, query.limit, query.cursor)


async def delete(call: Call, kind: Kind) -> Answer:
    await records.delete(call.store, call.ref(kind), call.query(CascadeQuery).cascade)
    return no_content()
