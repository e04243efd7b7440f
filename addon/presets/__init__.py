"""Carry a set-up to a file, to another character, or to the other side of the body.

A preset holds which bones are bodies and what the user changed. What Set Up measured is measured
again on the character that receives it, whose bones may lie and roll differently.
"""

from os import PathLike
from pathlib import Path

import bpy

from .. import settings
from ..commands.setup import setup
from ..errors import SinewError
from ..scene.typed import PoseBones
from ..settings import versions
from . import document, names, values
from .document import Preset
from .symmetry import mirror_bone, symmetry_of

__all__ = ["copy_setup", "load_preset", "mirror", "mirror_bone", "save_preset", "symmetry_of"]


def save_preset(armature: bpy.types.Object, path: str | PathLike[str]) -> None:
    """Write the set-up of `armature` as JSON."""
    document.write(_capture(armature), _resolved(path))


def load_preset(armature: bpy.types.Object, path: str | PathLike[str]) -> list[str]:
    """Give `armature` the set-up in a file. Returns the file's bones that it does not have."""
    return _impose(armature, document.read(_resolved(path)))


def copy_setup(source: bpy.types.Object, target: bpy.types.Object) -> list[str]:
    """Give `target` the set-up of `source`. Returns the bones that `target` does not have."""
    return _impose(target, _capture(source))


def mirror(armature: bpy.types.Object, side: str = "LEFT") -> list[str]:
    """Copy the bones' settings from `side`, LEFT or RIGHT, to the other. Returns those changed."""
    if side not in ("LEFT", "RIGHT"):
        raise SinewError(f'"{side}" is not a side. Use LEFT or RIGHT')
    bones = _bones_set_up(armature)
    symmetry = symmetry_of(armature)
    if not symmetry.right_of:
        raise SinewError(
            f'"{armature.name}" has no left and right bones. End their names with .L and .R'
        )
    givers = [pair[side == "RIGHT"] for pair in symmetry.right_of.items()]
    before = {bone.name: values.read(settings.of(bone)) for bone in bones}
    _refit(armature, {symmetry.twins[name]: before[name] for name in givers})
    for name in givers:
        mirror_bone(bones[name], symmetry)
    return [bone.name for bone in bones if values.read(settings.of(bone)) != before[bone.name]]


def _capture(armature: bpy.types.Object) -> Preset:
    bones = {}
    for bone in _bones_set_up(armature):
        own = settings.of(bone)
        if chosen := ({"is_body": True} if own.is_body else {}) | values.edits(own):
            bones[bone.name] = chosen
    return Preset(values.edits(settings.of(armature)), bones)


def _impose(armature: bpy.types.Object, preset: Preset) -> list[str]:
    bones = _bones(armature)
    found = names.match(preset.bones, bones.keys())
    if preset.bones and not found:
        raise SinewError(
            f'"{armature.name}" has none of the bones of this set-up, such as'
            f' "{next(iter(preset.bones))}". Use one from a rig with the same bone names'
        )
    given = {ours: preset.bones[theirs] for theirs, ours in found.items()}
    if not settings.of(armature).version:
        setup(armature)
    settings.of(armature).is_character = True
    _refit(armature, given)
    for name, chosen in given.items():
        own = settings.of(bones[name])
        values.write(own, values.automatic(own) | chosen)
    whole = settings.of(armature)
    values.write(whole, values.automatic(whole) | preset.character)
    return [name for name in preset.bones if name not in found]


def _refit(armature: bpy.types.Object, given: dict[str, values.Values]) -> None:
    """Give it the bodies and marks of `given`. Only a change to those refits its joints."""
    bones, is_changed = _bones(armature), False
    for name, chosen in given.items():
        own = settings.of(bones[name])
        for key in ("is_body", "part"):
            if key in chosen and getattr(own, key) != chosen[key]:
                setattr(own, key, chosen[key])
                is_changed = True
    if is_changed:
        setup(armature)


def _bones(armature: bpy.types.Object) -> PoseBones:
    if armature is None or armature.pose is None:
        raise SinewError(f'"{getattr(armature, "name", None)}" is not an armature. Choose one')
    versions.require_current(armature)
    return armature.pose.bones


def _bones_set_up(armature: bpy.types.Object) -> PoseBones:
    bones = _bones(armature)
    if not settings.of(armature).version:
        raise SinewError(f'"{armature.name}" is not set up. Press Set Up first')
    return bones


def _resolved(path: str | PathLike[str]) -> Path:
    return Path(bpy.path.abspath(str(path))).expanduser()
