"""Write docs/settings.md from the properties themselves, so that it says what the tooltips say."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
INTRODUCTION = """\
<!-- Written by tools/settings_page.py. Edit the tooltips in addon/settings/, and run it again. -->
# Settings

Every setting, by its label in the sidebar and its name in [Python](api.md), where angles are in
radians. ◆ marks those that you can key. Key a bone's setting with the dot beside it: the I key does
not work there. [Set Up](characters.md#set-up) changes some defaults: it chooses the bodies and
joints, and turns on Reflexes and Knock-Down, with a Threshold of 0 and a Stay Down of 1.5 s.
"""
# Each section's title, and the way from Blender's data to its settings.
SECTIONS = {
    "Characters, colliders and props": "object.sinew",
    "Bones": "pose_bone.sinew",
    "Hits": "object.sinew.hit",
    "Holds": "object.sinew.hold",
    "What is held": "object.sinew.hold.target",
    "Blasts": "object.sinew.blast",
    "Acts": "object.sinew.act",
    "Poses": "object.sinew.pose",
    "Collider collections": "collection.sinew",
    "The bake": "scene.sinew",
    "Variations": "scene.sinew.variations",
    "The overlay and the sidebar": "window_manager.sinew",
    "Applied actions": "action.sinew",
    "Aircraft": "object.sinew.aircraft",
    "Aircraft targets": "object.sinew.aircraft.targets[0]",
}
# What Sinew notes down for itself.
BOOKKEEPING = {
    *("rna_type", "name", "version", "fitted", "known_as", "hidden_as", "report"),
    *("original_slot", "unkeyed", "fingerprint", "own_action", "own_state", "role", "owner"),
    *("recipe", "take_row", "baked_from", "body_moved", "body_row", "cue_row"),
}
UNITS = {"LENGTH": " m", "MASS": " kg", "VELOCITY": " m/s", "ACCELERATION": " m/s²"}
UNITS |= {"TIME_ABSOLUTE": " s", "ROTATION": "°"}


def page() -> str:
    """The page's text. Sinew must be enabled."""
    lines = [INTRODUCTION]
    for title, path in SECTIONS.items():
        lines += [f"## {title}", "", f"`{path}`", ""]
        lines += ["| Setting | Name | Default | Meaning |", "|---|---|---|---|", *_rows(path), ""]
    return "\n".join(lines)


def _rows(path: str) -> Iterator[str]:
    owner, *steps = path.removesuffix("[0]").split(".")
    group = getattr(bpy.types, owner.title().replace("_", "")).bl_rna
    for step in steps:
        group = group.properties[step].fixed_type
    for setting in group.properties:
        if setting.identifier not in BOOKKEEPING and not _is_group(setting):
            label = setting.name + " ◆" * setting.is_animatable
            cells = label, f"`{setting.identifier}`", _default(setting), _meaning(setting)
            yield f"| {' | '.join(cells)} |"


def _is_group(setting: Any) -> bool:
    return isinstance(getattr(setting, "fixed_type", None), bpy.types.PropertyGroup)


def _default(setting: Any) -> str:
    if setting.type == "BOOLEAN":
        return "On" if setting.default else "Off"
    if setting.type == "ENUM" and setting.enum_items:
        return str(setting.enum_items[setting.default].name)
    if setting.type not in ("INT", "FLOAT"):
        return ""
    values = setting.default_array if setting.is_array else [setting.default]
    factor = math.degrees(1) if setting.unit == "ROTATION" else 1
    return ", ".join(f"{factor * value:.5g}" for value in values) + UNITS.get(setting.unit, "")


def _meaning(setting: Any) -> str:
    choices = getattr(setting, "enum_items", ())
    listed = (f"**{item.name}** (`{item.identifier}`): {item.description}" for item in choices)
    return "<br>".join([setting.description, *listed])


if __name__ == "__main__":
    import addon_utils  # on the path only once bpy is imported

    addon_utils.enable("sinew", default_set=True)
    PAGE.write_text(page(), encoding="utf-8")
