from support.probing import play
from support.servers import Reply, html, redirect
from support.tables import table

PAGE, GONE = Reply(), Reply(404)
VIDEO = "https://www.youtube.com/watch?v=abcdefghijk"
OEMBED = "https://www.youtube.com/oembed?format=json&url=https%3A%2F%2Fwww.youtube.com%2Fwatch%3Fv%3Dabcdefghijk"
DOI, HANDLE = "https://doi.org/10.1000/a", "https://doi.org/api/handles/10.1000/a?type=URL"
REPO, API = "https://github.com/acme/kiln", "https://api.github.com/repos/acme/kiln"
BLOB = f"{REPO}/blob/main/a.md"
RAW = {
    "https://raw.githubusercontent.com/acme/kiln/main/a.md": Reply(
        body="# Set up", headers={"Content-Type": "text/plain"}
    )
}
LAB = "https://gitlab.com/acme/kiln/-"
QUIRKS = {
    "a live video": (f"{VIDEO}&t=9#t=9", {OEMBED: PAGE}, "ok"),
    "a deleted video, whose page answers 200": (
        "https://youtu.be/abcdefghijk",
        {OEMBED: GONE, "*": PAGE},
        "broken not-found",
    ),
    "a video that cannot be embedded": ("https://www.youtube.com/shorts/abcdefghijk", {OEMBED: Reply(401)}, "ok"),
    "a private video": (VIDEO, {OEMBED: Reply(body="Forbidden")}, "unsure forbidden"),
    "a playlist is no video": (
        "https://www.youtube.com/embed/videoseries?list=x",
        {"https://www.youtube.com/embed/videoseries?list=x": PAGE},
        "ok",
    ),
    "a look-alike host": ("https://youtube.com.site-a.dev/watch?v=abcdefghijk", {OEMBED: PAGE}, "broken not-found"),
    "a working DOI": (DOI, {DOI: redirect("https://press.dev/a"), "*": PAGE}, "ok"),
    "an unregistered DOI": (DOI, {}, "broken not-found"),
    "a DOI whose publisher is broken": (DOI, {DOI: redirect("https://press.dev/a")}, "unsure publisher-fault"),
    "a DOI whose resolver stumbles": (DOI, {HANDLE: PAGE}, "unsure publisher-fault"),
    "a post on X": ("https://x.com/acme/status/1", {"*": PAGE}, "unsure bot-wall"),
    "a host that only ends in x.com": ("https://box.com/a", {"*": PAGE}, "ok"),
    "Cloudflare's hidden mail": ("https://site-a.dev/cdn-cgi/l/email-protection#1f2e", {}, "skipped mail"),
    "a heading on GitHub": (f"{BLOB}#Set-up", RAW, "ok"),
    "a missing heading on GitHub": (f"{BLOB}#nope", RAW, "broken missing-fragment"),
    "lines on GitHub": (f"{REPO}/blob/main/a.py#L1C2-L3C4", {"*": PAGE}, "ok"),
    "lines of a missing file": (f"{REPO}/blob/main/a.py#L1", {}, "broken not-found"),
    "a comment on GitHub": (f"{REPO}/issues/1#issuecomment-2", {"*": PAGE}, "unsure needs-javascript"),
    "a front page's heading": (f"{REPO}#usage", {REPO: Reply(body=html() + "<a id=user-content-usage></a>")}, "ok"),
    "a front page's missing heading": (f"{REPO}#nope", {REPO: PAGE}, "broken missing-fragment"),
    "a heading on GitLab": (f"{LAB}/blob/main/a.md#set-up", {f"{LAB}/raw/main/a.md": next(iter(RAW.values()))}, "ok"),
    "lines on GitLab": (f"{LAB}/blob/main/a.py#L10-20", {"*": PAGE}, "ok"),
    "a private project on GitLab": (
        f"{LAB}/blob/main/a.md#x",
        {"https://gitlab.com/users/sign_in": PAGE, "*": redirect("/users/sign_in")},
        "unsure login-required",
    ),
}


@table(("link", "pages", "verdict"), QUIRKS)
def test_quirks(link, pages, verdict):
    assert play(link, pages)[0] == verdict


PRIVATE = Reply(body='{"private": true}')
OWN, TOKEN = {"github_owner": "acme"}, {"github_token": True}
GITHUB_404 = {
    "somebody else's": (REPO, {}, {"github_owner": "other"}, "broken not-found"),
    "the owner's own": (BLOB, {}, OWN, "unsure private-repository"),
    "the owner's own, but public": (BLOB, {REPO: PAGE}, OWN, "broken not-found"),
    "opened by the token": (BLOB, {f"{API}/contents/a.md?ref=main": PAGE}, TOKEN, "ok"),
    "its heading too": (
        f"{BLOB}#nope",
        {f"{API}/contents/a.md?ref=main": Reply(body="# Yes")},
        TOKEN,
        "broken missing-fragment",
    ),
    "a file that a private repository lacks": (BLOB, {API: PRIVATE}, TOKEN | OWN, "broken not-found"),
    "a page that the API does not cover": (f"{REPO}/wiki", {API: PRIVATE}, TOKEN, "unsure login-required"),
    "closed to the token": (REPO, {}, TOKEN | OWN, "unsure private-repository"),
    "a token that has expired": (REPO, {API: Reply(401), REPO: PAGE}, TOKEN, "ok"),
}


@table(("link", "pages", "policy", "verdict"), GITHUB_404)
def test_a_404_on_github(link, pages, policy, verdict):
    assert play(link, pages, **policy)[0] == verdict


def test_the_token_goes_only_with_our_own_questions_to_the_api():
    _, requests = play(REPO, {API: redirect("https://site-a.dev/x")}, **TOKEN)
    assert {request.url for request in requests if request.token} == {API}
    assert not play("https://api.github.com/user", {}, **TOKEN)[1][0].token
