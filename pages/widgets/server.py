"""The web server around the pages: sign-in, the gate on Streamlit's own routes, and the API."""

from typing import Any

from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config
from streamlit.web.server.starlette import starlette_websocket as sessions

from core import HateLensError
from core.base import collect_rarely
from core.server.api import PredictionApi
from core.server.team import current_team, is_loopback, team_for

from .shell import open_workspace

_OPEN = ("health", "host-config", "stream", "bidi-components")


def server_options() -> dict[str, Any]:
    collect_rarely()
    try:
        team = team_for(config.get_option("server.address"))
    except HateLensError as error:
        raise SystemExit(str(error)) from None
    if team:
        config.set_option("server.allowedHosts", [*config.get_option("server.allowedHosts"), team.host])
    return {
        "secrets": {"auth": team.auth} if team else None,
        "routes": [Route("/api/predict", PredictionApi(open_workspace).answer, methods=["POST"])],
        "middleware": [Middleware(_Gate)],
    }


class _Gate:
    """A sign-in within the script does not cover downloads, uploads or Streamlit's metrics."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _may_pass(HTTPConnection(scope)):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse("This needs sign-in.", 403)(scope, receive, send)


def _may_pass(request: HTTPConnection) -> bool:
    if not (team := current_team()):
        return is_loopback(request.scope["server"][0])  # Another ASGI server may listen where the settings do not say.
    base = config.get_option("server.baseUrlPath").strip("/")
    first, _, rest = request.scope["path"].lstrip("/").removeprefix(base).lstrip("/").partition("/")
    if first not in ("media", "component", "app", "_stcore") or (
        first == "_stcore" and rest.partition("/")[0] in _OPEN
    ):
        return True
    cookie = sessions._get_signed_cookie_with_chunks(request.cookies, "_streamlit_user")
    return (
        bool(cookie)
        and team.role_of(sessions._parse_decoded_user_cookie(cookie or b"", team.auth["redirect_uri"])) == "researcher"
    )
