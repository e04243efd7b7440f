"""Property declarations with what every Sinew setting needs.

All of them last on a library override. Only those marked `keyable` take keyframes, so that no key
is silently ignored.
"""

import math
from collections.abc import Callable, Sequence

from bpy import props

from ..translations import CONTEXT


def _declare(kind: Callable[..., object], name: str, tip: str, **more: object) -> object:
    options = {"ANIMATABLE"} if more.pop("keyable", False) else set()
    more |= {"options": options, "translation_context": CONTEXT}
    return kind(name=name, description=tip, override={"LIBRARY_OVERRIDABLE"}, **more)


def switch(name: str, tip: str, default: bool = False, **more: object) -> object:
    return _declare(props.BoolProperty, name, tip, default=default, **more)


def number(name: str, tip: str, default: float, **more: object) -> object:
    return _declare(props.FloatProperty, name, tip, default=default, **more)


def integer(name: str, tip: str, default: int, **more: object) -> object:
    return _declare(props.IntProperty, name, tip, default=default, **more)


def factor(name: str, tip: str, default: float, **more: object) -> object:
    """A slider from 0 to 1."""
    return number(name, tip, default, min=0.0, max=1.0, subtype="FACTOR", **more)


def angle(name: str, tip: str, degrees: float, **more: object) -> object:
    span = {"min": -math.pi, "max": math.pi} | more
    return number(name, tip, math.radians(degrees), subtype="ANGLE", **span)


def seconds(name: str, tip: str, default: float, **more: object) -> object:
    return number(name, tip, default, min=0.0, unit="TIME_ABSOLUTE", **more)


def vector(name: str, tip: str, default: Sequence[float], **more: object) -> object:
    return _declare(
        props.FloatVectorProperty, name, tip, default=default, size=len(default), **more
    )


def text(name: str, tip: str, **more: object) -> object:
    return _declare(props.StringProperty, name, tip, **more)


def choice(name: str, tip: str, items: Sequence[tuple[str, str, str]], **more: object) -> object:
    """One of `items`: (identifier, label, tooltip). Files store the position, so only append."""
    return _declare(props.EnumProperty, name, tip, items=items, **more)


def pointer(kind: type, name: str, tip: str, **more: object) -> object:
    declare: Callable[..., object] = props.PointerProperty
    return declare(
        type=kind,
        name=name,
        description=tip,
        translation_context=CONTEXT,
        override={"LIBRARY_OVERRIDABLE"},
        **more,
    )
