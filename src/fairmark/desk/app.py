"""The web application, and the server that runs it on loopback."""

import logging
import signal
import socket
import sys
from collections.abc import Callable

import waitress
from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from ..runtime.errors import UserError
from .access import AccessControl
from .markers import instructor, marker_with
from .state import Desk
from .views import downloads, failures, files, home, marking, repairs, reviews, students
from .visit import Overtaken, current_visit

LOOPBACK = "127.0.0.1"
THREADS = 16
LARGEST_REQUEST = 32 * 2**20


def create_app(desk: Desk) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_REQUEST, MAX_FORM_MEMORY_SIZE=LARGEST_REQUEST)
    app.config.update(MAX_FORM_PARTS=None)  # one form can name a whole class
    app.extensions["desk"] = desk
    for module in (home, marking, students, files, reviews, repairs, failures, downloads):
        app.register_blueprint(module.blueprint)
    app.register_error_handler(HTTPException, lambda error: _refusal(error.description, error.code))
    app.register_error_handler(UserError, lambda error: _refusal(str(error), 400))
    app.register_error_handler(Overtaken, lambda error: _refusal(str(error), 409))

    @app.after_request
    def publish_changes(response: Response) -> Response:
        if current_visit().has_decided:
            desk.publisher.request()
        return response

    guarded = AccessControl(app.wsgi_app, lambda secret: marker_with(desk.database, secret), desk.origin)
    app.wsgi_app = guarded  # type: ignore[method-assign]
    return app


def _refusal(message: str, status: int) -> Response | tuple[Response, int]:
    visit = current_visit()
    if request.method == "POST":
        return jsonify(message=message, seen=visit.database.last_decision()), status
    return visit.page("refusal", status, message=message)


def serve(desk: Desk, port: int, announce: Callable[[str], None], *, new_link: bool = False) -> None:
    """Runs until it is interrupted. `announce` is given the instructor's link, once that can be opened."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        why = error.strerror and error.strerror.partition(" (")[0].lower()
        raise UserError(f"cannot listen on port {port}: {why}; choose another with --port") from None
    secret = instructor(desk.database, new_link=new_link).secret
    options = {"threads": THREADS, "max_request_body_size": LARGEST_REQUEST, "connection_limit": 500}
    server = waitress.create_server(create_app(desk), sockets=[listener], asyncore_use_poll=True, **options)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    sys.setswitchinterval(0.001)  # or a page about the whole class would hold up each marker's keys
    try:
        announce(f"{desk.origin or f'http://{LOOPBACK}:{listener.getsockname()[1]}'}/{secret}/")
        desk.publisher.start()
        server.run()
    finally:
        server.close()
        desk.close()
