"""Who may reach the desk. Every request passes here before the web framework sees it.

A link's secret is the first step of its path. A cookie would not do, since browsers send one to every port
of a host, and so to anyone else's server on this machine.
"""

import re
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

from ..runtime.errors import UserError
from .markers import Marker

MARKER = "fairmark.marker"  # the key under which the request's marker is passed on
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?")  # a tunnel may change the port
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "sandbox; default-src 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def public_origin(url: str) -> str:
    """The address of a TLS proxy, as browsers spell it in an Origin header."""
    if not re.fullmatch(r"https://[a-z0-9.-]+(:\d{1,5})?/?", url := url.lower()):
        raise UserError(f"--url takes an address with no path, such as https://marks.example.edu, not {url}")
    return url.removesuffix("/").removesuffix(":443")


class AccessControl:
    def __init__(self, app: WSGIApplication, find: Callable[[str], Marker | None], origin: str) -> None:
        self.app, self.find, self.origin = app, find, origin

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def with_headers(status: str, headers: list[tuple[str, str]], *rest: object) -> Callable:
            given = {name for name, _ in headers}
            added = [each for each in _HEADERS.items() if each[0] not in given]
            return start_response(status, [*headers, *added], *rest)  # type: ignore[arg-type]

        if refusal := self._refusal(environ):
            return Response(refusal, 403)(environ, with_headers)
        return self.app(environ, with_headers)

    def _refusal(self, environ: WSGIEnvironment) -> str:
        host, origin = environ.get("HTTP_HOST", "").lower(), environ.get("HTTP_ORIGIN")
        is_local = _LOOPBACK.fullmatch(host)
        if not is_local and not (self.origin and host == urlsplit(self.origin).netloc):
            return "The desk does not answer to this host name. Behind a proxy, start it with --url."
        allowed = [f"http://{host}"] * bool(is_local) + [self.origin] * bool(self.origin)
        if origin is not None and origin not in allowed:
            return "The desk takes no requests from other sites."
        secret, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not (marker := self.find(secret)):
            return "This link is incomplete or has been withdrawn. Ask the instructor for yours."
        environ |= {"SCRIPT_NAME": f"/{secret}", "PATH_INFO": f"/{rest}", MARKER: marker}
        return ""
