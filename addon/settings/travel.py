"""The part of `object.sinew` that makes one cycle last, and go somewhere."""

import bpy

from .fields import pointer, switch


def _is_curve(_settings: object, candidate: bpy.types.Object) -> bool:
    return candidate.type == "CURVE"


class TravelSettings:
    repeat: switch("Repeat", "Play the clip over and over, for the whole shot")
    travel: switch(
        "Travel",
        "Move a walk or a run that was made on the spot, at the speed of its feet. Key it off to"
        " stop, and on to set off",
        keyable=True,
    )
    path: pointer(
        bpy.types.Object,
        "Path",
        "A curve to travel along. It sets off from the first point, and stops at the last",
        poll=_is_curve,
    )
