"""What the sidebar's panels share."""

import math
import re
from collections.abc import Iterator
from typing import Any

import blf
import bpy

from ..addon.translations import CONTEXT

_NARROWEST = 100  # pixels; below it, clipped words read better than a column of letters
# Latin letters, or one Chinese character, with the punctuation that clings to them.
_LAST_WORD = re.compile(r"[“（]*([!-~°À-ɏ]+|\w)[”），。：；、]*$")  # noqa: RUF001


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sinew"
    bl_options = {"DEFAULT_CLOSED"}
    bl_translation_context = CONTEXT

    def form(self, keyable: bool = False) -> Any:
        """The layout, with labels to the left of their fields."""
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, keyable
        return layout


class Menu(bpy.types.Menu):
    bl_translation_context = CONTEXT


def fields(layout: Any, settings: Any, *names: str, active: bool = True, **short: str) -> None:
    """The fields in `short` come last, with labels that fit where their own would be clipped."""
    column = layout.column(align=True)
    column.active = active
    for name in names:
        column.prop(settings, name)
    for name, label in short.items():
        column.prop(settings, name, text=label, translate=False)


def switches(layout: Any, settings: Any, *names: str) -> None:
    """Check boxes across the whole width, since half a sidebar would clip their labels."""
    column = layout.column(align=True)
    column.use_property_split = False
    for name in names:
        column.prop(settings, name)


def paragraph(
    layout: Any, context: Any, text: str, icon: str = "NONE", widest: float = math.inf
) -> None:
    """`text`, which is translated already, on as many lines as it needs."""
    scale = context.preferences.system.ui_scale or 1.0
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    margins = 70 if icon == "NONE" else 94
    room = min(context.region.width if context.region else math.inf, widest * scale)
    width = max(room - margins * scale, _NARROWEST * scale)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in _lines(text, width):
        column.label(text=line, icon=icon, translate=False)
        icon = icon if icon == "NONE" else "BLANK1"


def _lines(text: str, width: float) -> Iterator[str]:
    """Broken between words, and anywhere in a name that is longer than a line."""
    line = ""
    for letter in text:
        line += letter
        if letter != " " and len(line) > 1 and blf.dimensions(0, line)[0] > width:
            word = _LAST_WORD.search(line)
            start = word.start() if word and word.start() else len(line) - 1
            yield line[:start].rstrip()
            line = line[start:]
    yield line
