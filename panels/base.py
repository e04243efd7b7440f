"""What the sidebar's panels share."""

import math
import re
from collections.abc import Iterator

import blf
import bpy
from bpy.types import Object, PropertyGroup, UILayout

from ..addon import settings
from ..addon.translations import CONTEXT, say
from ..addon.workspace import selection, survey, typed
from ..addon.workspace.typed import Context, Icon

_NARROWEST = 100  # pixels; below it, clipped words read better than a column of letters
# Latin letters, or one Chinese character, with the punctuation that clings to them.
_LAST_WORD = re.compile(r"[“（]*([!-~°À-ɏ]+|\w)[”），。：；、]*$")  # noqa: RUF001


class Sidebar(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Sinew"
    bl_options = {"DEFAULT_CLOSED"}
    bl_translation_context = CONTEXT
    has_keys = False  # whether its fields have key buttons

    @classmethod
    def shows(cls, context: Context) -> bool:
        return True

    def fill(self, layout: UILayout, context: Context) -> None:
        """Labels stand to the left of their fields."""
        raise NotImplementedError

    @classmethod
    def poll(cls, _context: bpy.types.Context) -> bool:
        return cls.shows(typed.context())

    def draw(self, _context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.use_property_split, self.layout.use_property_decorate = True, self.has_keys
        self.fill(self.layout, typed.context())


class OfCharacter(Sidebar):
    @classmethod
    def shows(cls, context: Context) -> bool:
        return bool(selection.character(context))


class Menu(bpy.types.Menu):
    bl_translation_context = CONTEXT

    def fill(self, layout: UILayout, context: Context) -> None:
        raise NotImplementedError

    def draw(self, _context: bpy.types.Context | None) -> None:
        assert self.layout
        self.fill(self.layout, typed.context())


def button(
    layout: UILayout,
    operator: str,
    icon: Icon = "NONE",
    text: str | None = None,
    is_flat: bool = False,
    **values: object,
) -> None:
    """`values` are the operator's. A `text` is translated already."""
    given = layout.operator(
        operator, icon=icon, text=text, translate=text is None, emboss=not is_flat
    )
    for name, value in values.items():
        setattr(given, name, value)


def fields(layout: UILayout, own: PropertyGroup, *names: str, active: bool = True) -> None:
    """Under one that is 0, what that stands for, if not for none."""
    column = layout.column(align=True)
    column.active = active
    for name in names:
        column.prop(own, name)
        if getattr(own, name) == 0 and (meaning := _zeros().get(name)):
            hint(column, meaning)


def mass_field(layout: UILayout, context: Context, source: Object, bone: str = "") -> None:
    """Of a character or a prop, or of one `bone`."""
    own = settings.of(typed.bones_of(source)[bone]) if bone else settings.of(source)
    masses = survey.request(context.scene).masses.get(source.session_uid, {})
    mass = masses.get(bone) or sum(masses.values()) * (not bone)
    column = layout.column(align=True)
    column.prop(own, "mass")
    if not own.mass:
        shown = f"{mass:.0f}" if mass >= 100 else f"{mass:.3g}"
        hint(column, say("Automatic: {mass} kg", mass=shown) if mass else say("Automatic"))


def hint(layout: UILayout, text: str) -> None:
    row = layout.row()
    row.alignment, row.active, row.scale_y = "RIGHT", False, 0.8
    row.label(text=text, translate=False)


def _zeros() -> dict[str, str]:
    return {
        "real_height": say("As tall as in the scene"),
        "down_time": say("For ever: it does not get up"),
        "get_up_time": say("At its own pace"),
        "length": say("No rope"),
        "breaks_at": say("Never"),
        "radius": say("Automatic"),
        "distance": say("Automatic"),
        "tracer_width": say("No tracers"),
    }


def wide(layout: UILayout) -> UILayout:
    """A row whose fields have no labels to their left."""
    row = layout.row(align=True)
    row.use_property_split = False
    return row


def switches(layout: UILayout, own: PropertyGroup, *names: str) -> None:
    """Check boxes across the whole width, since half a sidebar would clip their labels."""
    column = layout.column(align=True)
    for name in names:
        row = wide(column)
        row.prop(own, name)
        if layout.use_property_decorate and own.bl_rna.properties[name].is_animatable:
            row.prop_decorator(own, name)


def paragraph(
    layout: UILayout,
    context: Context,
    text: str,
    icon: Icon = "NONE",
    widest: float = math.inf,
    indent: float = 0,
) -> None:
    """`text`, which is translated already, on as many lines as it needs."""
    scale = context.preferences.system.ui_scale or 1.0
    blf.size(0, context.preferences.ui_styles[0].widget.points * scale)
    margins = indent + (70 if icon == "NONE" else 94)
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
