import os

import pytest
from hypothesis import settings

from support.servers import Web

settings.register_profile("seeded", derandomize=True, max_examples=200, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_COLOR")) or name.startswith(("UNROT_", "GITHUB_", "GIT_", "SSL_CERT")):
            monkeypatch.delenv(name)


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Writes files into a fresh repository, which is also the working directory."""
    root = tmp_path.resolve() / "owner" / "repo"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)

    def write(files):
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return root

    return write


@pytest.fixture
def web(tmp_path, monkeypatch):
    servers = Web(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(servers.trusted))
    yield servers
    servers.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"no test may be skipped in CI: {report.longrepr}"
    return report
