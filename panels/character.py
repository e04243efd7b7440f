"""The settings of a whole character."""

from bpy.types import UILayout

from ..addon import settings
from ..addon.workspace import selection
from ..addon.workspace.typed import Context
from .base import OfCharacter, fields, mass_field, switches


class SINEW_PT_character(OfCharacter):
    bl_label = "Character"
    has_keys = True

    def fill(self, layout: UILayout, context: Context) -> None:
        character = selection.the_character(context)
        own = settings.of(character)
        layout.operator_menu_enum("sinew.use_profile", "profile")
        layout.prop(own, "strength")
        mass_field(layout, context, character)
        fields(layout, own, "real_height", "bounciness")
        layout.prop(own, "ignore")
        switches(layout, own, "plant_feet", "self_collision", "loop")


CLASSES = (SINEW_PT_character,)
