"""Options that several commands share. None leaves the default to the workflow."""

from pathlib import Path
from typing import Annotated, Any

import typer

SLIDES, TABLE, LABELS = "Slides and features", "Table", "Labels"
LEARNING, CHECKS, OUTPUT, HARDWARE = "Learning", "Validation", "Output", "Hardware"


def option(text: str, panel: str | None = None, *names: str, metavar: str | None = None) -> Any:  # noqa: ANN401
    """An option whose help text states its default."""
    return typer.Option(
        *names, help=text, rich_help_panel=panel, metavar=metavar, show_default=False
    )


Slides = Annotated[
    list[Path], typer.Argument(help="Slides, or folders of them.", metavar="SLIDES...")
]
Mpp = Annotated[
    float | None, option("Microns per pixel of slides that state none. 20x is 0.5, 40x is 0.25.")
]

Encoder = Annotated[
    str | None,
    option("A name from `coverslip encoders`, timm:NAME, or a folder. Default: resnet50.", SLIDES),
]
Magnification = Annotated[
    float | None, option("Of the tiles. 20 means 0.5 microns per pixel. Default: 20.", SLIDES)
]
TileSize = Annotated[int | None, option("In pixels at that magnification. Default: 256.", SLIDES)]
Stride = Annotated[int | None, option("From one tile to the next. Default: the tile size.", SLIDES)]
MinTissue = Annotated[
    float | None, option("The share of a tile that must be tissue. Default: 0.25.", SLIDES)
]
MaxTiles = Annotated[
    int | None, option("Of each slide, spread evenly over its tissue. Default: all.", SLIDES)
]
KeepArtefacts = Annotated[
    bool | None,
    option("Count ink, coverslip edges and blur as tissue.", SLIDES, "--keep-artefacts"),
]
SlidesBehind = Annotated[
    list[Path] | None, option("The slides behind feature files, for the heatmaps.", SLIDES)
]
Stain = Annotated[
    str | None, option("Normalise each slide: macenko, reinhard or none (default).", SLIDES)
]
Annotations = Annotated[
    Path | None, option("A folder of GeoJSON or XML files, each named for its slide.", SLIDES)
]
Inside = Annotated[
    list[str] | None, option("Keep only tiles in this annotated class.", SLIDES, metavar="CLASS")
]
Outside = Annotated[
    list[str] | None, option("Leave out tiles in this annotated class.", SLIDES, metavar="CLASS")
]
Precision = Annotated[
    str | None,
    option("int8, bfloat16, float16 or float32. Default: the fastest that is accurate.", SLIDES),
]
Device = Annotated[str, option("auto, cpu, cuda, cuda:N or mps. Default: auto.", HARDWARE)]
Cluster = Annotated[
    str | None, option("Run on Ray: local, or a cluster's address.", HARDWARE, metavar="ADDRESS")
]
Features = Annotated[
    Path | None, option("Where features are kept and reused. Default: features in --out.", SLIDES)
]

SlideColumn = Annotated[str | None, option("The column of slide names, if not 'slide'.", TABLE)]
PatientColumn = Annotated[
    str | None,
    option("The column of patients, if not 'patient'. 'slide' makes each slide a patient.", TABLE),
]
Encoding = Annotated[str | None, option("Of a text table, such as gbk. Default: utf-8.", TABLE)]
Sheet = Annotated[str | None, option("The sheet of a workbook, if several could be meant.", TABLE)]

SiteColumn = Annotated[
    str | None, option("The column of sites, if not 'institution', 'hospital' or 'centre'.", CHECKS)
]
Subgroup = Annotated[
    list[str] | None,
    option("Also give figures for each value of this column.", CHECKS, metavar="COLUMN"),
]
IdsDiffer = Annotated[
    bool | None,
    option(
        "Ids that the model or encoder has met are other people's here.", CHECKS, "--ids-differ"
    ),
]

Anonymous = Annotated[
    bool, option("Also write the report without ids or paths, to share.", OUTPUT, "--anonymous")
]
Note = Annotated[str, option("A line to show at the top of the report.", OUTPUT)]
Overwrite = Annotated[
    bool, option("Replace finished results in --out. Features are kept.", OUTPUT, "--overwrite")
]
Quiet = Annotated[bool, option("Print only the result and any errors.", OUTPUT, "--quiet")]

SlideTable = Annotated[
    Path | None, option("A second table, that says which slides are whose.", TABLE)
]
Where = Annotated[
    list[str] | None,
    option("Use only these rows. Repeat it for more.", TABLE, metavar="COLUMN=VALUE"),
]
SlideKind = Annotated[
    str | None, option("Of TCGA slides: diagnostic, frozen or all. Default: one kind.", TABLE)
]
KeepNormal = Annotated[
    bool | None, option("Also use TCGA slides of normal tissue.", TABLE, "--keep-normal")
]
