import pickle

import pytest

from unrot import Settings
from unrot.config.options import GROUPS, LinkOptions
from unrot.config.settings import DEFINITIONS, default_of, parse_setting


def test_a_group_holds_its_own_settings_and_no_others():
    links = Settings(offline=True, root_dir="site", token="s3cret").group(LinkOptions)
    assert (links.offline, links.root_dir) == (True, "site")
    assert not hasattr(links, "token")


def test_settings_are_a_frozen_dataclass():
    settings = Settings(timeout="5s", token="s3cret")
    changed = pickle.loads(pickle.dumps(settings.replace(max_wait="1m")))
    assert (changed.timeout, changed.max_wait, settings.max_retries) == (5, 60, 3)
    assert "s3cret" not in repr(settings)
    with pytest.raises(AttributeError):
        settings.timeout = 1
    with pytest.raises(TypeError, match="timout"):
        Settings(timout=1)


def test_each_setting_is_in_one_group():
    assert sorted(name for group in GROUPS for name in group.definitions()) == sorted(DEFINITIONS)


def test_defaults_need_no_parsing():
    defaults = {name: default_of(name) for name in DEFINITIONS if default_of(name) is not None}
    assert {name: parse_setting(name, value, name) for name, value in defaults.items()} == defaults
