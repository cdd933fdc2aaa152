import pytest

from support.dashboard import Dashboard


@pytest.fixture
def dashboard(tmp_path):
    with Dashboard(str(tmp_path / "dashboard.db")) as running:
        yield running
