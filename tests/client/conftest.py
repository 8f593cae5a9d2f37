import pandas as pd
import pytest

from foldwise import Client
from tests.toolbox.running import ROOT


@pytest.fixture
def url(api):
    return str(api.base_url)


@pytest.fixture
def client(url):
    with Client(url) as client:
        yield client


@pytest.fixture
def orders():
    return pd.read_csv(ROOT / "examples" / "orders.csv")
