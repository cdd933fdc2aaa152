"""URLs that may change a site when they are merely requested.

GET is meant to be safe (RFC 9110, 9.2.1), but real software deletes comments, locks pages and signs people out on a
GET. No reply can warn of that beforehand, so these rules go by the URL alone. Each returns its cause in words.
"""

import re
from collections.abc import Collection
from urllib.parse import parse_qsl

from unrot import lazy
from unrot.urls import web

_CSRF_NAME = lazy.pattern(
    r".*(?:nonce|csrf|xsrf).*|sectok|sesskey|sesc|form_?key|(?:.*[_-]|form|security|auth|verification)?token"
    r"|[0-9a-f]{32}"  # Joomla's token is the name itself
)
# Each of these says "change something" wherever it stands, even inside a longer word.
_DESTRUCTIVE = (
    "delete|destroy|remove|trash|purge|erase|revoke|approve|reject|activate|install|subscribe|revert|rollback|restore"
    "|log_?out|log_?off|sign_?out|sign_?off|publish|enable|disable|duplicate|rename|unlock|unblock|unwatch|unfollow"
)
# These are also parts of harmless words ("credit", "address"), so they count only as words or before an object.
_CHANGING = (
    "edit|add|new|create|save|update|upgrade|upload|submit|send|del|drop|clear|flush|empty|reset|cancel|confirm|accept"
    "|decline|move|merge|lock|block|ban|spam|unspam|flag|mark|vote|upvote|downvote|like|unlike|rate|watch|follow|toggle"
    "|protect|unprotect|close|reopen|clone|import|restart|stop|kill|run|execute|resend|recover|draftdel|set|buy|pay"
)
_OBJECT = (
    "all|account|user|member|profile|item|post|page|comment|reply|message|thread|topic|file|image|attachment|entry"
    "|record|row|order|product|cart|basket|wishlist|cache|session|plugin|theme|module|token|password|draft|read|id|form"
)
_TO_THE = "(?:to|from|as|my)?"
# "Deleted" and "installer" describe things, where "delete" and "install" ask for something.
_DESTRUCTIVE_VERB = lazy.pattern(rf"(?:{_DESTRUCTIVE})(?!(?:e?d|e?rs?|s|ing|ation|ions?)\b)")
_CHANGING_VERB = lazy.pattern(rf"\b(?:{_OBJECT})?(?:{_CHANGING})(?:{_TO_THE}(?:{_OBJECT})s?)?\b")
_COMMAND = lazy.pattern(
    rf"(?:(?:{_OBJECT})s?)?(?:un|de|re)?(?:{_DESTRUCTIVE}|{_CHANGING})(?:{_TO_THE}(?:{_OBJECT})s?)?"
)
_DESTRUCTIVE_COMMAND = lazy.pattern(
    rf"(?:(?:{_OBJECT})s?)?(?:un|de)?(?:{_DESTRUCTIVE})(?<!install)(?:{_TO_THE}(?:{_OBJECT})s?)?|uninstall"
)
# The value of a parameter with one of these names chooses what the server does.
_DISPATCHER = lazy.pattern(r".*action2?|do|act|op|operation|cmd|command|task|func|function|method|mode|event|sa|a")
_SURE_DISPATCHER = lazy.pattern(r".*action2?|do|act|op|cmd|task")
_ONLY_READS = lazy.pattern(
    r"(?:view|show|display|list|index|browse|read|get|search|find|history|revisions?|diff|recent|info|details?|print"
    r"|raw|download|export|feed|rss|backlinks?|media|help|login|register|lostpassword|category|article)[\w.-]*"
)
# The value of one of these is a page's name or a visitor's words, whatever it says.
_FREE_TEXT = lazy.pattern(
    r"s|query|search|term|keywords?|id|idx|title|name|slug|tags?|topic|cat|category|sort|order|utm.*"
)
_PAGE_NUMBER = lazy.pattern(r"p|pg|page|paged|page_id|start|offset")
_IDENTIFIER = lazy.pattern(r"\d+|[0-9a-f-]{24,}")
_MANUAL = lazy.pattern(r"/(?:docs?|documentation|guides?|help|manual|handbook|reference|blog|wiki|tutorials?|author)/")
_ADMIN_SOFTWARE = lazy.pattern(r"wp-admin|administrator|phpmyadmin|adminer\.php|admin\.php|typo3|umbraco")
_ADMIN_WORD = lazy.pattern(r"(?:site|django|my)?[-_]?admin(?:[-_]?(?:panel|area|cp|istration))?|backend|backoffice|acp")


def csrf_token_in(url: str, harmless: Collection[tuple[str, str]] = ()) -> str | None:
    """A site hands out such a token only for a request that changes something."""
    for name, value in parameters_of(url):
        is_cursor = name.lower().startswith(("page", "next", "continuation"))
        if value and _CSRF_NAME.fullmatch(name.lower()) and not is_cursor and (name, value) not in harmless:
            return "it carries a nonce or a CSRF token"
    return None


def action_in_query(url: str, *, signed_in: bool) -> str | None:
    """With the user's credentials, an action that is not known to only read counts too."""
    for name, value in parameters_of(url):
        key, words = name.lower(), _spaced(value)
        if _DISPATCHER.fullmatch(key):
            is_unknown = bool(signed_in and value and _SURE_DISPATCHER.fullmatch(key) and not _ONLY_READS.match(words))
            is_action = is_unknown or _names_a_change(words)
        elif "/" in value:  # a route, as in Drupal's `?q=node/7/delete`
            is_action = not value.startswith(("/", *web.WEB)) and _is_command(value.rstrip("/").rpartition("/")[2])
        else:
            is_action = key != "q" and not _FREE_TEXT.fullmatch(key) and _is_destructive_command(value)
        if is_action or _DESTRUCTIVE_VERB.search(_spaced(name)) or _is_command(name):
            return "its query names an action"
    return None


def action_in_path(url: str, *, signed_in: bool) -> str | None:
    """`/posts/7/delete` is an action, and `/how-to-remove-stains.html` is an article."""
    parts = web.parsed(url)
    steps = [web.unescape(step).partition(";")[0] for step in parts.pathname.split("/") if step]
    has_object = bool(parts.search) or any(_IDENTIFIER.fullmatch(step) for step in steps[-3:])
    if not (signed_in or has_object):
        return None
    is_manual = bool(_MANUAL.search(parts.pathname)) or parts.pathname.endswith((".html", ".htm"))
    for step in steps[-2:]:
        stem = re.sub(r"\.\w{2,4}$", "", step)
        signs_out = signed_in and re.fullmatch(r"(?:log|sign) ?(?:out|off)", _spaced(stem))
        if signs_out or (not is_manual and _is_destructive_command(stem)):
            return "its path names an action"
        if signed_in and has_object and not is_manual and _is_command(stem):
            return "its path names an action"
    return None


def opens_a_form(url: str) -> bool:
    """Whether its path ends in a bare verb, as `/notes/_create/` and `/issues/new` do."""
    return _is_command(web.unescape(web.parsed(url).pathname).rstrip("/").rpartition("/")[2])


def only_turns_the_page(url: str, page: str) -> bool:
    """Whether it asks the path of the page that it stands on for another page, as `?page=2` and `/?p=7` do."""
    if url.partition("?")[0] != page.partition("?")[0]:
        return False
    own = parameters_of(page)
    return all((name, value) in own or _PAGE_NUMBER.fullmatch(name) for name, value in parameters_of(url))


def is_admin_area(url: str) -> bool:
    """`/docs/admin/` is a guide for administrators, and no such area."""
    parts = web.parsed(url)
    path = parts.pathname.lower()
    steps = path.split("/")
    if any(_ADMIN_SOFTWARE.fullmatch(step) for step in steps) and not _MANUAL.search(path):
        return True
    if any(_DISPATCHER.fullmatch(name) and value == "admin" for name, value in parameters_of(url)):
        return True
    is_manual = bool(_MANUAL.search(path)) or path.endswith((".html", ".htm"))
    return not is_manual and any(_ADMIN_WORD.fullmatch(step) for step in steps)


def parameters_of(url: str) -> list[tuple[str, str]]:
    """Older forum software separates them with semicolons."""
    query = url.partition("#")[0].partition("?")[2]
    return parse_qsl(query.replace(";", "&"), keep_blank_values=True) if query else []


def _spaced(text: str) -> str:
    """`deleteUser` and `delete_user` both become `delete user`."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:200]).lower())
    return re.sub(r"\b(log|sign) (out|off)\b", r"\1\2", " ".join(words))


def _names_a_change(words: str) -> bool:
    return bool(_DESTRUCTIVE_VERB.search(words) or _CHANGING_VERB.search(words))


def _is_command(text: str) -> bool:
    """Whether the whole text is a verb, with at most an object: `edit`, `add-to-cart`, `deletecomment`."""
    return bool(_COMMAND.fullmatch(_spaced(text).replace(" ", "")))


def _is_destructive_command(text: str) -> bool:
    return bool(_DESTRUCTIVE_COMMAND.fullmatch(_spaced(text).replace(" ", "")))
