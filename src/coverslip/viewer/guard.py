"""What every request passes first. Other people may be logged in to the same computer."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since an SSH tunnel may use another one at the near end.
_HOSTS = {"127.0.0.1", "localhost"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    """The token starts every path. A cookie would also go to other users' ports."""

    app: ASGIApp
    token: str

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuse the request, or pass it on."""

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "lifespan" or self._admits(scope):
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            refusal = PlainTextResponse(
                "Open the whole address that `coverslip view` printed.", 403
            )
            await refusal(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        host = Headers(scope=scope).get("host", "").partition(":")[0]
        given = scope["path"].removeprefix("/").partition("/")[0]
        return host in _HOSTS and secrets.compare_digest(given.encode(), self.token.encode())
