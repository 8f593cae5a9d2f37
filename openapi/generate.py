"""Write this folder's JSON files from the contract's types: `python openapi/generate.py`."""

from pathlib import Path

from foldwise.api.docs import formatted
from foldwise.api.openapi import document
from foldwise.api.routes import ENDPOINTS
from foldwise.api.schemas import result_schema

folder = Path(__file__).parent
(folder / "openapi.json").write_bytes(formatted(document(ENDPOINTS)))
(folder / "result-v1.schema.json").write_bytes(formatted(result_schema()))
