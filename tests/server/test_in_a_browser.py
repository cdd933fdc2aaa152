import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support.dashboard import PASSWORD, run_body
from support.git import commit, git


@pytest.fixture
def tab():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        page, complaints = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
        yield page
        assert complaints == []


def enter_password(tab, password, button):
    tab.get_by_label("Password").fill(password)
    tab.get_by_role("button", name=button).click()


def test_from_first_start_to_a_dismissal(dashboard, tab, tree):
    tab.goto(dashboard.setup_link)
    enter_password(tab, PASSWORD, "Set password")
    expect(tab.locator("h1")).to_have_text("No projects yet")
    tab.get_by_label("Name").fill("manual")
    tab.get_by_role("button", name="Add").click()
    tab.get_by_role("link", name="Settings").click()
    tab.get_by_role("button", name="Make a token").click()
    token = tab.locator("#token").inner_text()

    tree({"docs/a.md": "\n[x](B.md) [y](gone.md)", "docs/b.md": ""})
    commit()
    git("remote", "add", "origin", "git@forge.test:acme/manual.git")
    assert dashboard.push("manual", token, "check", "--offline").returncode == 1

    tab.get_by_role("button", name="Sign out").click()
    assert tab.goto(dashboard.setup_link).status == 403
    assert tab.goto(f"{dashboard.url}/projects/manual").status == 401
    enter_password(tab, "another password", "Sign in")
    expect(tab.get_by_role("alert")).to_have_text("That is not the password.")
    enter_password(tab, PASSWORD, "Sign in")
    expect(tab.locator("h1")).to_have_text("2 broken links on docs/a.md.")
    source = f"https://forge.test/acme/manual/blob/{git('rev-parse', 'HEAD')}/docs/a.md?plain=1#L2"
    expect(tab.get_by_role("link", name="Source").first).to_have_attribute("href", source)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Fixes as a patch").click()
    git("apply", download.value.path())
    assert "[x](b.md)" in Path("docs/a.md").read_text()

    tab.get_by_label("Filter").fill("gone")
    tab.get_by_role("button", name="Filter").click()
    tab.get_by_role("link", name="Details or dismiss").click()
    tab.get_by_label("Why").fill("being written")
    tab.get_by_role("button", name="Dismiss").click()
    expect(tab.locator("li")).to_contain_text("being written")
    tab.get_by_role("link", name="Projects").click()
    expect(tab.locator("h1")).to_have_text("1 broken link in 1 of 1 project")
    tab.go_back()
    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator("li")).to_have_count(2)


def test_pushed_text_stays_text(dashboard, tab):
    token, hostile = dashboard.token("a"), 'javascript:alert(1)//"><img src=x>'
    for more in ({}, {"id": "2", "side_branch": hostile}):
        body = run_body("1", hostile, source=hostile, problems=[hostile]) | more
        body["links"][0]["occurrences"][0] |= {
            "text": hostile,
            "suggestion": {"link": hostile, "kind": "case", "sure": True},
        }
        assert dashboard.ask("/api/projects/a/runs", token, body).status_code == 201
    assert dashboard.ask("/api/projects/a/fixes", token, {"schema": 1, "pull_request": hostile}).status_code == 422
    tab.set_extra_http_headers({"Authorization": f"Bearer {token}"})
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto(f"{dashboard.url}/projects/a")
    for path in (
        "/projects/a",
        "/projects/a/branches/1",
        tab.get_by_role("link", name="Details").get_attribute("href"),
    ):
        tab.goto(dashboard.url + path)
        assert hostile in tab.locator("main").inner_text()
        assert (tab.locator("img, [href^=javascript]").count(), tab.evaluate("document.body.scrollWidth")) == (0, 360)
