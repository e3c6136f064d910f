"""The file endings of slides and features, and a slide's name without them."""

_BIO_FORMATS = "Convert it to OME-TIFF with QuPath (File > Export images) or bfconvert."
_OWN_SOFTWARE = "Export it as SVS or tiled TIFF with the scanner's own software."
CLOSED_FORMATS = {
    **dict.fromkeys((".vsi", ".nd2", ".lif", ".oir"), _BIO_FORMATS),
    **dict.fromkeys((".kfb", ".sdpc", ".tmap", ".mds", ".mdsx", ".i2syntax"), _OWN_SOFTWARE),
    ".isyntax": "Convert it to OME-TIFF with isyntax2raw, and then raw2ometiff --rgb.",
}
"""Each with a way out. They count as slides, so that they fail aloud and are not passed over."""

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".webp", ".jp2")
SLIDE_SUFFIXES = (
    *(".ome.tiff", ".ome.tif", ".ome.btf", ".tiff", ".tif", ".btf", ".tf2", ".tf8", ".qptiff"),
    *(".svs", ".ndpi", ".vms", ".vmu", ".scn", ".mrxs", ".svslide", ".bif", ".czi", ".avs", ".dcm"),
    *CLOSED_FORMATS,
    *IMAGE_SUFFIXES,
)
FEATURE_SUFFIXES = (".h5", ".hdf5", ".pt")


def slide_name(file_name: str) -> str:
    """Drop a known ending only: other dots, as in TCGA's names, belong to the name."""
    for suffix in (*SLIDE_SUFFIXES, *FEATURE_SUFFIXES):
        if file_name.lower().endswith(suffix):
            return file_name[: -len(suffix)]
    return file_name
