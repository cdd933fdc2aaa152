import pytest

from support.dashboard import Dashboard


@pytest.fixture
def dashboard(tmp_path):
    """It may reach the tests' own servers."""
    with Dashboard(str(tmp_path / "dashboard.db"), allow_private=True) as running:
        yield running


@pytest.fixture
def guarded(tmp_path):
    with Dashboard(str(tmp_path / "guarded.db")) as running:
        yield running


@pytest.fixture
def on_each_database(db):
    with Dashboard(db, allow_private=True) as running:
        yield running
