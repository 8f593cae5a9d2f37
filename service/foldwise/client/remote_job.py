"""What a service's job has besides its result, fetched when it is asked for."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import httpx

from foldwise.client.errors import Refused
from foldwise.client.link import Link, complete
from foldwise.client.planning import path_of
from foldwise.contract.jobs import SKLEARN_VERSION_HEADER
from foldwise.contract.problems import Refusal

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class RemoteJob:
    link: Link
    job_id: str
    # The caller's own estimator, which the service never has.
    own_model: Any = None

    def predictions_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.read_parquet(io.BytesIO(self._get("/predictions?format=parquet").content))

    def final_model(self) -> Any:
        if self.own_model is not None:
            return self.own_model
        import sklearn

        from foldwise.recipes.saving import load

        answer = self._get("/model")
        if (saved_under := answer.headers[SKLEARN_VERSION_HEADER]) != sklearn.__version__:
            detail = (
                f"The model was saved under scikit-learn {saved_under}, but this is "
                f"{sklearn.__version__}. Install that version, or use `Client.predict`."
            )
            raise Refused("version_mismatch", detail)
        try:
            return load(answer.content)
        except Refusal as refusal:
            raise Refused(refusal.code, refusal.detail) from None

    def report(self) -> bytes:
        return self._get("/report").content

    def _get(self, below: str) -> httpx.Response:
        with self.link.blocking() as link:
            return complete(link.call("GET", path_of("jobs", self.job_id, below)))
