import pytest

from tests.support import browsers as support


@pytest.fixture
def browsers():
    with support.browsers() as opened:
        yield opened
