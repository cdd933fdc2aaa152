import pickle
import re
from types import SimpleNamespace

import unrot
from unrot.config.values import HostSettings
from unrot.fetch.credentials import Credentials
from unrot.remote.cluster.messages import WorkerSetup

FOR_HTTP = {"timeout", "max_concurrency", "public_only", "user_agent", "impersonate", "insecure"}
FOR_RENDERING = {"render", "browser", "max_redirects", "max_retries", "max_wait"}
CREDENTIALS = {"header", "host_header", "github_token"}


def test_a_worker_is_told_only_the_settings_that_it_needs():
    """Every setting holds a decoy with its own name, so a setting that is added later is tested too."""
    settings = SimpleNamespace(**{name: f"<{name}>" for name in unrot.Settings.definitions()})
    hosts = {"a.dev": HostSettings("<concurrency>", "<interval>", headers=("X-Key: <host_header>",), accept="<accept>")}
    credentials = Credentials(unrot.Settings(header="https://a.dev X-Key: <header>"), hosts, ())
    sent = pickle.dumps(WorkerSetup.of(settings, settings, credentials, {"https://a.dev"}))
    assert set(re.findall(r"<([a-z_]+)>", sent.decode("latin-1"))) == FOR_HTTP | FOR_RENDERING | CREDENTIALS
