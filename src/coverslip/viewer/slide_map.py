"""The zoomable picture of one slide, under its heatmap."""

from nicegui import events, ui
from nicegui.elements.leaflet.leaflet_layer import Layer

from coverslip.explain.atlas import AtlasSlide
from coverslip.slides.slide import Box
from coverslip.viewer.world import TILE, World

_ZOOM_PAST_NATIVE = 2


class SlideMap:
    """It makes its elements where it is made."""

    def __init__(self, slide: AtlasSlide, pictures: str | None) -> None:
        """`pictures` is the address of the slide's own, if it was found."""
        self._world = World(slide)
        self._heat: Layer | None = None
        self._whole = self._world.corners(Box(0, 0, slide.width, slide.height))
        self._mark: Layer | None = None
        options = {
            "maxZoom": self._world.native_zoom + _ZOOM_PAST_NATIVE,
            "zoomSnap": 0.25,
            "attributionControl": False,
            "fadeAnimation": False,
        }
        self._map = ui.leaflet(
            self._world.place(slide.width / 2, slide.height / 2), 1, options=options
        )
        self._map.classes("absolute inset-0 h-full").style("background: white")
        # A new map comes with a layer from the internet.
        self._map.clear_layers()
        if pictures:
            self._tiles(pictures, opacity=1, order=1)
        for lines in slide.outlines.values():
            points = [[self._world.place(x, y) for x, y in line] for line in lines]
            for colour, weight in (("white", 4), ("black", 2)):
                self._map.generic_layer(
                    name="polyline",
                    args=[points, {"color": colour, "weight": weight, "interactive": False}],
                )
        self._bar = ui.label().classes(
            "scale-bar absolute left-4 bottom-4 z-[500] border-b-4 border-black bg-white/80 "
            "text-center"
        )
        self._map.on(
            "init", lambda: self._map.run_map_method("fitBounds", self._whole, {"animate": False})
        )
        self._map.on("map-zoomend", self._show_scale, ["zoom", "center"])

    def show_heat(self, address: str, opacity: float) -> None:
        """In place of any other."""
        if self._heat:
            self._map.remove_layer(self._heat)
        self._heat = self._tiles(address, opacity, order=2)

    def set_opacity(self, opacity: float) -> None:
        """Of the heatmap."""
        if self._heat:
            self._heat.run_method("setOpacity", opacity)

    def go_to(self, box: Box) -> None:
        """Zoom to a tile, and mark it."""
        if self._mark:
            self._map.remove_layer(self._mark)
        corners = self._world.corners(box)
        self._mark = self._map.generic_layer(
            name="rectangle", args=[corners, {"color": "#f0e442", "fill": False}]
        )
        self._map.run_map_method("fitBounds", corners, {"padding": [80, 80]})

    def _tiles(self, address: str, opacity: float, order: int) -> Layer:
        # A map tile that only touches the slide's edge is not asked for.
        slide = self._world.slide
        options = {
            "tileSize": TILE,
            "bounds": self._world.corners(Box(1, 1, slide.width - 2, slide.height - 2)),
            "maxNativeZoom": self._world.native_zoom,
            "noWrap": True,
            "opacity": opacity,
            "zIndex": order,
        }
        return self._map.tile_layer(url_template=address + "/{z}/{x}/{y}", options=options)

    def _show_scale(self, event: events.GenericEventArguments) -> None:
        width, words = self._world.scale_bar(event.args["zoom"])
        self._bar.style(f"width: {width:.0f}px").set_text(words)
