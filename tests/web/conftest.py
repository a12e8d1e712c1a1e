import pytest

from tests.support.browsers import shared_chromium


@pytest.fixture(scope="session")
def lend_chromium():
    with shared_chromium() as lend:
        yield lend


@pytest.fixture
def browsers(lend_chromium):
    with lend_chromium() as opened:
        yield opened
