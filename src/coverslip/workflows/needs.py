"""Telling the user what a method needs that the given features lack, and the ways out."""

from coverslip.errors import InputError
from coverslip.methods.base import Needs
from coverslip.slides.tiling import Tiling


def refuse_unmet_needs(
    name: str, needs: Needs, has: Needs, coarse: Tiling | None, *, in_training: bool
) -> None:
    """`coarse` is a second scale that `embed` could add. Only training can change a setting."""
    ways_out, setting = ["Give the slides"], "choose another --method"
    if needs.coordinates and not has.coordinates:
        lack = "each tile's coordinates"
    elif needs.context and not has.context:
        lack, setting = "a second, coarser scale", f"use one scale with --set {name}.scales=fine"
        if coarse:
            both = (coarse.parents_of, coarse.magnification)
            ways_out.append("embed with" + "".join(f" --magnification {m:g}" for m in both))
    elif needs.pixels:
        lack = "the slides' pixels"
        if needs.features:
            setting = f"add --set {name}.pretrain_epochs=0"
    else:
        return
    ways_out += [setting] if in_training else []
    raise InputError(f"{name} needs {lack}, which these features lack. {', or '.join(ways_out)}.")
