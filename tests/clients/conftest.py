import pytest

from benchmarks.servers import our_server
from tests.support import GRANITE


@pytest.fixture(scope="package")
def url():
    with our_server(GRANITE) as found:
        yield found.url
