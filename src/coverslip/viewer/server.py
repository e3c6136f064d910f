"""The viewer's own process. NiceGUI keeps global state, and must not share a notebook's loop."""

import socket
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from fastapi import FastAPI, Request, Response
from nicegui import ui

from coverslip.slides.outcomes import UNREADABLE
from coverslip.slides.slide import Box
from coverslip.viewer.guard import Guard
from coverslip.viewer.launch import LOOPBACK, Launch
from coverslip.viewer.library import Library
from coverslip.viewer.page import Page
from coverslip.viewer.world import World

_TOP_TILE_SIDE = 160
_ICON = "🔬"


def make_app(library: Library, token: str) -> Guard:
    """Pictures are served directly, and all else by NiceGUI."""
    app, slides = FastAPI(openapi_url=None), library.atlas.slides

    def add(path: str, kind: str, picture: Callable[..., bytes | None]) -> None:
        def respond(request: Request) -> Response:
            with suppress(LookupError, *UNREADABLE):
                if content := picture(**request.path_params):
                    return Response(content, media_type=kind)
            return Response(status_code=404)

        app.add_route(f"/{token}/{path}", respond)

    def part(slide: int, **place: int) -> bytes | None:
        box = World(slides[slide]).box(**place)
        return library.picture(slide, box) if box else None

    def heat(slide: int, layer: int, **place: int) -> bytes | None:
        box = World(slides[slide]).box(**place)
        return library.heat(slide, layer, box) if box else None

    def tile(slide: int, number: int) -> bytes:
        (x, y), side = library.scores(slide).coords[number].tolist(), slides[slide].side
        return library.picture(slide, Box(x, y, side, side), _TOP_TILE_SIDE)

    place = "{zoom:int}/{column:int}/{row:int}"
    add(f"slide/{{slide:int}}/{place}", "image/jpeg", part)
    add(f"heat/{{slide:int}}/{{layer:int}}/{place}", "image/png", heat)
    add("tile/{slide:int}/{number:int}", "image/jpeg", tile)
    ui.run_with(
        app,
        root=lambda: Page(library, f"/{token}").open_first(),
        mount_path=f"/{token}",
        title="coverslip",
        favicon=_ICON,
        reconnect_timeout=30,
        show_welcome_message=False,
    )
    return Guard(app, token)


def main() -> None:
    """Read a `Launch`, print the port, and serve until the input is closed."""
    launch = Launch.model_validate_json(sys.stdin.buffer.readline())
    app = make_app(Library(launch.folder, launch.files), launch.token)
    server = uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
    )
    try:
        listener = socket.create_server((LOOPBACK, launch.port))
    except OSError:
        return
    # Without this, each small reply can wait 40 ms for the one before to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    serving = threading.Thread(target=server.run, args=([listener],))
    serving.start()
    with suppress(KeyboardInterrupt):
        sys.stdin.buffer.read()
    server.should_exit = True
    serving.join()


if __name__ == "__main__":
    main()
