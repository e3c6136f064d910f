"""The file endings of slides and features, and a slide's name without them."""

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")
# Formats that no open reader takes are listed too, so that they fail aloud and are not passed over.
SLIDE_SUFFIXES = (
    *(".ome.tiff", ".ome.tif", ".tiff", ".tif", ".svs", ".ndpi", ".vms", ".vmu", ".scn", ".mrxs"),
    *(".svslide", ".bif", ".czi", ".avs", ".dcm", ".qptiff", ".btf"),
    *(".vsi", ".kfb", ".sdpc", ".isyntax"),
    *IMAGE_SUFFIXES,
)
FEATURE_SUFFIXES = (".h5",)


def slide_name(file_name: str) -> str:
    """Drop a known ending only: other dots, as in TCGA's names, belong to the name."""
    for suffix in (*SLIDE_SUFFIXES, *FEATURE_SUFFIXES):
        if file_name.lower().endswith(suffix):
            return file_name[: -len(suffix)]
    return file_name
