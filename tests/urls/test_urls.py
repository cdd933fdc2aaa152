import posixpath
import random
from ipaddress import ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.runs import offline
from support.tables import table
from unrot.urls import paths, web
from unrot.urls.addresses import Reach, reach_of

OFFLINE = "skipped offline"
BY_LOOKS = {
    "an IDN": ("https://töpfer.dev/", OFFLINE),
    "an emoji host": ("https://i❤.ws/", OFFLINE),
    "a host of one label": ("http://ai/", OFFLINE),
    "IPv6": ("http://[::1]:8080/", OFFLINE),
    "no scheme": ("//site-a.dev/x", OFFLINE),
    "no host": ("https://", "broken invalid-url"),
    "a bad port": ("https://site-a.dev:99999/", "broken invalid-url"),
    "an empty label": ("https://site-a..dev/", "broken invalid-url"),
    "a mistyped scheme": ("htps://site-a.dev/", "broken invalid-url"),
    "a Windows path": ("C:/Users/me/x.png", "broken missing-file"),
    "look-alike slashes": ("https://github.com∕x∕@v1.zip", "broken deceptive-url"),
    "a host as the user": ("https://bank.com@site-a.dev/", "broken deceptive-url"),
    "a real user": ("https://jo.smith@site-a.dev/", OFFLINE),
    "an at sign in the path": ("https://medium.com/@user", OFFLINE),
    "an example domain": ("https://api.example.com/", "skipped example-domain"),
    "not an example domain": ("https://myexample.com/", OFFLINE),
    "a namespace": ("http://www.w3.org/2000/svg", "skipped placeholder"),
    "a blank to fill": ("https://site-a.dev/${VERSION}/x", "skipped placeholder"),
    "a template's blank": ("{{ site.url }}/x", "unsure generated"),
    "a phone number": ("tel:+15550100", "skipped unsupported-scheme"),
    "mail": ("mailto:a+b@site-a.dev,c@site-b.dev?subject=x", "skipped mail"),
    "mail to nobody yet": ("mailto:?subject=x", "skipped mail"),
    "mail with no domain": ("mailto:team", "broken invalid-url"),
    "mail with two at signs": ("mailto:a@@site-a.dev", "broken invalid-url"),
    "nothing": ("", "unsure empty-link"),
}


@table(("url", "expected"), BY_LOOKS)
def test_what_a_url_alone_shows(tree, url, expected):
    tree({"a.md": f"[x](<{url}>)"})
    assert list(offline().values()) == [expected]


@pytest.mark.parametrize(
    ("reach", "addresses"),
    [
        (Reach.PUBLIC, "8.8.8.8 2606:4700::1 64:ff9b::808:808"),
        (
            Reach.PRIVATE,
            "127.0.0.1 0.0.0.0 10.0.0.1 100.64.0.1 ::1 :: fc00::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:7f00:1::",
        ),
        (Reach.FORBIDDEN, "169.254.169.254 ::ffff:169.254.169.254 fe80::1 fd00:ec2::254 100.100.100.200 224.0.0.1"),
    ],
)
def test_reach(reach, addresses):
    assert {text: reach_of(ip_address(text)) for text in addresses.split()} == dict.fromkeys(addresses.split(), reach)


@given(
    st.text("ab@:%é!", max_size=5),
    st.sampled_from(["https://", "//", "ftp://", "HTTP:\\\\"]),
    st.sampled_from(["h/x", "h:bad"]),
)
def test_no_password_survives(extra, start, rest):
    assert web.without_password(f"{start}me:SECRET{extra}@{rest}") == f"{start}me@{rest}"


@pytest.mark.parametrize("url", ["https://h:8080/@me", "https://h/a:b@c", "https://h?x=a:b@c", "mailto:a@h"])
def test_what_is_no_password_stays(url):
    assert web.without_password(url) == url


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="/"), min_size=1), min_size=1))
def test_a_file_url_is_serialised_and_leads_back(names):
    path = "/x/" + "/".join(f"{name}n" for name in names)
    url = paths.file_url(path)
    assert web.parse(url).href == url
    assert paths.path_of(url) == path


def test_joining_paths_equals_normalising_them():
    chance = random.Random(1)
    for _ in range(3000):
        relative = "".join(chance.choices(["a", ".b", "c.d", ".", "..", "/", "/"], k=chance.randrange(6)))
        assert paths.join("/x/y", relative) == posixpath.normpath(f"/x/y/{relative}")
