"""Makes one cycle last for the whole shot, and go somewhere."""

from bpy.types import UILayout

from ..addon import settings
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import OfCharacter, fields, switches


class SINEW_PT_travel(OfCharacter):
    bl_label = "Repeat and Travel"
    has_keys = True

    def fill(self, layout: UILayout, context: Context) -> None:
        own = settings.of(selection.the_character(context))
        switches(layout, own, "repeat", "travel")
        fields(layout, own, "path", active=own.travel)


CLASSES = (SINEW_PT_travel,)
