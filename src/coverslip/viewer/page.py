"""The viewer's page: the patients, the controls, the slide and its top tiles."""

from functools import partial

from nicegui import ui

from coverslip.explain.sheets import both_ends
from coverslip.slides.slide import Box
from coverslip.viewer.library import Library
from coverslip.viewer.slide_map import SlideMap

_ROWS_ON_A_PAGE = 200


class Page:
    """One browser tab. Users' text goes only into elements that escape it."""

    def __init__(self, library: Library, root: str) -> None:
        self._library, self._atlas, self._root = library, library.atlas, root
        self._slide, self._layer = 0, 0
        self._map: SlideMap | None = None
        ui.colors(primary="#0072b2")
        ui.query(".nicegui-content").classes("p-0")
        with ui.row(wrap=False).classes("w-full h-screen gap-0"):
            with ui.column().classes(
                "w-[430px] shrink-0 h-full p-3 gap-1 border-r border-gray-200"
            ):
                self._make_list()
            with ui.column().classes("grow min-w-0 h-full gap-0"):
                with ui.row().classes("w-full items-center px-4 py-2 border-b border-gray-200"):
                    self._make_controls()
                self._stage = ui.element().classes("relative w-full grow isolate")
                self._strip = ui.row(wrap=False).classes(
                    "w-full px-4 py-2 border-t border-gray-200"
                )

    def open_first(self) -> None:
        """Fill the list, and show the case at its top."""
        self._list_cases()
        self._show_case(self._table.rows[0]["case"])

    def _make_list(self) -> None:
        atlas = self._atlas
        if atlas.note:
            ui.label(atlas.note).classes("bg-amber-100 px-2 py-1 rounded")
        ui.label(atlas.headline).classes("text-lg font-bold leading-snug")
        with ui.row(wrap=False).classes("w-full items-center"):
            search = ui.input("Find").props("dense clearable").classes("grow")
            self._errors_only = ui.switch("Errors only", on_change=self._list_cases)
        titles = {"case": atlas.unit, "label": "label", "prediction": "prediction"}
        calls = (call for of_method in atlas.calls.values() for call in of_method.values())
        if has_classes := next(calls).confidence is not None:
            titles["confidence"] = "confidence"
        self._errors_only.set_visibility(has_classes)
        self._table = ui.table(
            rows=[],
            columns=[{"name": k, "field": k, "label": t.capitalize()} for k, t in titles.items()],
            column_defaults={"sortable": True, "align": "left"},
            row_key="case",
            pagination=_ROWS_ON_A_PAGE,
        )
        self._table.props("dense flat wrap-cells").classes("w-full grow min-h-0 cursor-pointer")
        self._table.bind_filter_from(search, "value")
        self._table.on(
            "rowClick", lambda event: self._show_case(event.args[1]["case"]), [[], ["case"]]
        )

    def _make_controls(self) -> None:
        methods = list(self._atlas.calls)
        self._slides = ui.select({}, label="Slide", on_change=self._show_slide).classes("w-52")
        self._methods = ui.select(
            methods, label="Method", value=methods[0], on_change=self._change_method
        )
        self._classes = ui.select([], label="Class", on_change=self._show_layer)
        for select in (self._slides, self._methods, self._classes):
            select.props("dense").classes("min-w-28")
        with ui.column().classes("w-32 gap-0"):
            ui.label("Opacity").classes("text-xs text-gray-500")
            self._opacity = ui.slider(min=0, max=1, step=0.05, value=0.5, on_change=self._fade)
        self._legend = ui.column().classes("grow max-w-[400px] min-w-[340px] gap-0 text-xs")

    def _list_cases(self) -> None:
        with_slides = {slide.case for slide in self._atlas.slides}
        unfamiliar = set(self._atlas.unfamiliar)
        self._table.rows = [
            {
                "case": case,
                "label": _sortable(call.label, number=call.confidence is None),
                "prediction": _sortable(call.prediction, number=call.confidence is None),
                "confidence": f"{call.confidence or 0:.2f}"
                + " (unfamiliar)" * (case in unfamiliar),
            }
            for case, call in self._atlas.calls[self._methods.value].items()
            if case in with_slides and (call.wrong or not self._errors_only.value)
        ]

    def _show_case(self, case: str) -> None:
        slides = {at: one.name for at, one in enumerate(self._atlas.slides) if one.case == case}
        self._table.selected = [{"case": case}]
        self._slides.set_options(slides, value=min(slides))

    def _show_slide(self) -> None:
        self._slide = self._slides.value
        slide = self._atlas.slides[self._slide]
        found = slide.name in self._library.files
        with self._stage.clear():
            self._map = SlideMap(slide, f"{self._root}/slide/{self._slide}" if found else None)
            if not found:
                ui.label(
                    f"The slide {slide.name} was not found, so its heatmap is shown alone. Start "
                    "the viewer again with --slides FOLDER."
                ).classes("absolute top-3 left-16 z-[500] bg-amber-100 px-3 py-1 rounded")
        self._offer_classes()

    def _change_method(self) -> None:
        self._list_cases()
        self._offer_classes()

    def _offer_classes(self) -> None:
        method, case = self._methods.value, self._atlas.slides[self._slide].case
        subjects = [layer.subject for layer in self._atlas.layers if layer.method == method]
        subject, before = self._atlas.calls[method][case].subject, self._classes.value
        self._classes.set_visibility(len(subjects) > 1)
        self._classes.set_options(subjects, value=subject)
        if subject == before:
            self._show_layer()

    def _show_layer(self) -> None:
        names = [(layer.method, layer.subject) for layer in self._atlas.layers]
        self._layer = names.index((self._methods.value, self._classes.value))
        layer = self._atlas.layers[self._layer]
        assert self._map
        self._map.show_heat(f"{self._root}/heat/{self._slide}/{self._layer}", self._opacity.value)
        meaning, ticks = layer.scale.wording(layer.subject)
        with self._legend.clear():
            ui.label(meaning).classes("font-bold")
            ui.element().classes("w-full h-2.5 rounded").style(
                f"background: {layer.scale.gradient}"
            )
            with ui.row().classes("w-full justify-between"):
                for tick in ticks:
                    ui.label(tick)
        with self._strip.clear():
            self._make_top_tiles()

    def _make_top_tiles(self) -> None:
        slide, table = self._atlas.slides[self._slide], self._library.scores(self._slide)
        scores = table.of_layers[self._layer]
        assert self._map
        for title, tiles in zip(("Highest", "Lowest"), both_ends(scores), strict=True):
            with ui.grid(columns=8).classes(f"{title.lower()} flex-1 gap-1"):
                ui.label(f"{title} tiles").classes("col-span-8 text-xs text-gray-500")
                for tile in tiles.tolist():
                    left, top = table.coords[tile].tolist()
                    with ui.element("button").classes("cursor-pointer text-xs") as button:
                        if slide.name in self._library.files:
                            ui.image(f"tile/{self._slide}/{tile}").props("ratio=1 no-spinner")
                        ui.label(f"{scores[tile]:.2f}")
                    button.on(
                        "click", partial(self._map.go_to, Box(left, top, slide.side, slide.side))
                    )

    def _fade(self) -> None:
        if self._map:
            self._map.set_opacity(self._opacity.value)


def _sortable(text: str, *, number: bool) -> str | float:
    """A value sorts as a number, and a survival label stays text."""
    return float(text) if number and text and " " not in text else text
