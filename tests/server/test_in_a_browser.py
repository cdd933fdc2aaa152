import re
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from support.dashboard import PASSWORD, ServeCommand, run_body
from support.git import commit, git
from support.servers import Reply
from support.sites import page

PHONE = {"width": 320, "height": 640}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def new_tab(browser):
    """Each has its own cookies, and the smallest screen. No page may break its security policy."""
    tabs, complaints = [], []

    def open_tab():
        tabs.append(tab := browser.new_page(viewport=PHONE))
        tab.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
        return tab

    yield open_tab
    for tab in tabs:
        tab.close()
    assert complaints == []


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).first.click()


def follow(tab, name):
    tab.get_by_role("link", name=name, exact=True).first.click()
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def set_password(tab, link):
    tab.goto(link)
    tab.get_by_label("Password").fill(PASSWORD)
    press(tab, "Set password")


def test_a_lead_adds_a_site_and_an_editor_works_on_it(new_tab, web, tmp_path):
    go_on = threading.Event()
    site = web.site({"/": page("/a"), "/a": lambda request: go_on.wait(90) and page("/gone", "/lost")})
    hook = web.site(fallback=Reply())
    with ServeCommand(str(tmp_path / "h.db"), "--allow-private") as dashboard:
        lead = new_tab()
        set_password(lead, dashboard.setup_link)
        lead.get_by_label("Site address").fill(site.url)
        lead.get_by_label("Name").fill("my shop")
        press(lead, "Add")
        expect(lead.get_by_label("Name")).to_have_accessible_description(re.compile("with no space"))
        lead.get_by_label("Name").fill("shop")
        press(lead, "Add")
        expect(lead.locator("#activity")).to_contain_text("1 page read")
        go_on.set()
        expect(lead.locator("h1")).to_have_text("2 broken links on /a.")  # with no reload

        follow(lead, "Settings")
        lead.get_by_label("Webhook").fill(hook.url)
        press(lead, "Save and send a test")
        expect(lead.get_by_role("status")).to_have_text("Saved. A test was sent to 1 recipient.")
        views = {"name": "views.csv", "mimeType": "text/csv", "buffer": b"page,views\n/a,70\n"}
        lead.get_by_label("Traffic file").set_input_files(views)
        press(lead, "Upload")
        expect(lead.get_by_role("status")).to_have_text("Saved: 70 views of 1 page.")
        follow(lead, "People")
        lead.get_by_label("Name").fill("Eva")
        lead.get_by_label("shop").check()
        press(lead, "Invite")

        editor = new_tab()
        set_password(editor, lead.locator("#invitation").inner_text())
        expect(editor.locator("h1")).to_have_text("1 of 1 project needs attention")
        follow(editor, "shop")
        expect(editor.get_by_role("link", name="Settings")).to_have_count(0)
        site.routes["/a"] = page("/lost")
        press(editor, "Check again")
        expect(editor.get_by_role("status")).to_contain_text("Fixed: the link is gone")
        follow(editor, "Details or dismiss")
        editor.get_by_label("Why").fill("back in June")
        press(editor, "Dismiss")
        expect(editor.locator(".links li")).to_contain_text("back in June (by Eva)")

        follow(lead, "Remove")
        press(lead, "Remove this person")
        expect(lead.get_by_role("status")).to_have_text("Eva has been removed.")
        press(editor, "Undo")
        expect(editor.locator("h1")).to_have_text("Sign in")


def test_a_repository_from_its_token_to_its_removal(dashboard, new_tab, tree):
    tab = new_tab()
    set_password(tab, dashboard.setup_link)
    tab.get_by_label("Name").fill("manual")
    press(tab, "Add")
    follow(tab, "Make a token")
    press(tab, "Make a token")
    token = tab.locator("#token").inner_text()
    tab.reload()
    expect(tab.get_by_role("link", name="Revoke")).to_have_count(1)

    tree({"docs/a.md": "\n[x](B.md) [y](gone.md)", "docs/b.md": ""})
    commit()
    git("remote", "add", "origin", "git@forge.test:acme/manual.git")
    assert dashboard.push("manual", token, "check", "--offline").returncode == 1

    press(tab, "Sign out")
    assert tab.goto(dashboard.setup_link).status == 403
    assert tab.goto(f"{dashboard.url}/projects/manual").status == 401
    for password in ("another password", PASSWORD):
        tab.get_by_label("Password").fill(password)
        press(tab, "Sign in")
    expect(tab.locator("h1")).to_have_text("2 broken links on docs/a.md.")
    source = f"https://forge.test/acme/manual/blob/{git('rev-parse', 'HEAD')}/docs/a.md?plain=1#L2"
    expect(tab.get_by_role("link", name="Source").first).to_have_attribute("href", source)
    with tab.expect_download() as download:
        follow(tab, "Fixes as a patch")
    git("apply", download.value.path())
    assert "[x](b.md)" in Path("docs/a.md").read_text()
    tab.get_by_label("Filter").fill("gone docs")
    press(tab, "Filter")
    expect(tab.locator(".links li")).to_have_count(1)

    follow(tab, "Settings")
    follow(tab, "Revoke")
    press(tab, "Revoke the token")
    expect(tab.get_by_role("status")).to_contain_text("has been revoked")
    tab.get_by_label("Project name").fill("handbook")
    press(tab, "Rename")
    expect(tab.get_by_role("status")).to_have_text("Renamed to handbook.")
    follow(tab, "Remove this project")
    press(tab, "Remove the project")
    expect(tab.locator("h1")).to_have_text("No projects yet")


def test_pushed_text_stays_text(dashboard, new_tab):
    token, hostile = dashboard.token("a"), 'javascript:alert(1)//"><img src=x>'
    for more in ({}, {"id": "2", "side_branch": hostile}):
        body = run_body("1", hostile, source=hostile, problems=[hostile]) | more
        body["links"][0]["occurrences"][0] |= {
            "text": hostile,
            "suggestion": {"link": hostile, "kind": "case", "sure": True},
        }
        assert dashboard.ask("/api/projects/a/runs", token, body).status_code == 201
    assert dashboard.ask("/api/projects/a/fixes", token, {"schema": 1, "pull_request": hostile}).status_code == 422
    tab = new_tab()
    set_password(tab, dashboard.setup_link)
    follow(tab, "a")
    details = tab.get_by_role("link", name="Details").get_attribute("href")
    for path in ("/projects/a", "/projects/a/branches/1", details):
        tab.goto(dashboard.url + path)
        assert hostile in tab.locator("main").inner_text()
        assert (tab.locator("img, [href^=javascript]").count(), tab.evaluate("document.body.scrollWidth")) == (0, 320)
