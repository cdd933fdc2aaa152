"""What an editor can do about a link. These words name no flag, since the reader may have only a browser."""

from unrot.model import Occurrence, Role, Verdict
from unrot.reasons import Reason

_OPEN_IT = "open it in a browser, and replace or remove it if it fails there too"
_BY_REASON = {
    Reason.TIMEOUT: _OPEN_IT,
    Reason.SERVER_ERROR: _OPEN_IT,
    Reason.CONNECTION_FAILED: _OPEN_IT,
    Reason.DNS_FAILURE: _OPEN_IT,
    Reason.UNEXPECTED_STATUS: _OPEN_IT,
    Reason.TLS_ERROR: _OPEN_IT,
    Reason.PROXY_ERROR: _OPEN_IT,
    Reason.NO_NETWORK: _OPEN_IT,
    Reason.TOO_MANY_REDIRECTS: _OPEN_IT,
    Reason.NEEDS_JAVASCRIPT: _OPEN_IT,
    Reason.RATE_LIMITED: _OPEN_IT,
    Reason.LOGIN_REQUIRED: "open it signed in, and see whether your readers can too",
    Reason.PRIVATE_REPOSITORY: "open it signed in, and see whether your readers can too",
}
_UPLOAD_IT = "upload the file again, choose another, or remove it"
_SET_BY_THE_SITE = "correct it in the page's settings, or in the theme or plugin that adds it"
# For a target that is missing. A reader clicks none of these, so "the link" would mean nothing to an editor.
_BY_ROLE = {
    Role.DOWNLOAD: "upload the file again, link to its new address, or remove the link",
    Role.IMAGE: _UPLOAD_IT,
    Role.BACKGROUND: _UPLOAD_IT,
    Role.SHARING_IMAGE: "choose another image in the page's settings for sharing",
    Role.ICON: _UPLOAD_IT,
    Role.VIDEO: _UPLOAD_IT,
    Role.AUDIO: _UPLOAD_IT,
    Role.EMBED: "embed it again from its new address, or remove it",
    Role.SCRIPT: _SET_BY_THE_SITE,
    Role.STYLESHEET: _SET_BY_THE_SITE,
    Role.STYLE: "upload the file again, or correct the style that names it",
    Role.CANONICAL: _SET_BY_THE_SITE,
    Role.TRANSLATION: _SET_BY_THE_SITE,
    Role.FEED: _SET_BY_THE_SITE,
    Role.STRUCTURED_DATA: _SET_BY_THE_SITE,
    Role.METADATA: _SET_BY_THE_SITE,
}


def advice(verdict: Verdict, at: Occurrence) -> str:
    """One sentence, or none for a link that needs no attention."""
    if not verdict.needs_attention:
        return ""
    if at.suggestion:
        return "Change it to the suggested address" + ("." if at.suggestion.sure else ", if that is the right one.")
    if verdict.reason in (Reason.NOT_FOUND, Reason.SOFT_404) and at.role in _BY_ROLE:
        words = _BY_ROLE[at.role]
    else:
        words = _BY_REASON.get(verdict.reason, verdict.reason.advice)
    return f"{words[0].upper()}{words[1:]}."
