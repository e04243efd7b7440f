"""Edits to one bone that carry over to the rest of the selection, and to the other side."""

from collections.abc import Callable

from bpy.types import Context, Object, PoseBone

from .. import settings
from ..presets import mirror_bone, symmetry_of
from ..presets.symmetry import Symmetry
from ..presets.values import read, write
from ..scene.read.bodies import LIMITS
from ..scene.write.bone_keys import curve_of, insert_key
from ..settings.bone import BoneSettings
from . import selection, state, typed
from .typed import bones_of, owner_of

# The sidebar gives its buttons this context member, which tells a user's edit from a script's.
EDITED_BONE = "sinew_edited_bone"
_OPPOSITES = {a: b for pair in LIMITS[1:] for a, b in (pair, pair[::-1])}
_PER_BONE = ("joint_offset", "joint_rotation")  # in axes that differ from bone to bone

_is_spreading = False


def chosen_bones(armature: Object) -> list[PoseBone]:
    """The selected bones, or else the active one; with Mirror, also their twins."""
    active = selection.active_bone(armature)
    names = [bone.name for bone in selection.selected_bones(armature)]
    names = names or ([active.name] if active else [])
    if state.current().use_mirror:
        twins = symmetry_of(armature).twins
        names += [twins[name] for name in names if name in twins]
    return [bones_of(armature)[name] for name in dict.fromkeys(names)]


def spread(bone: PoseBone, name: str) -> None:
    """Give the selected bones, and with Mirror their twins, the setting `name` of `bone`."""
    armature = owner_of(bone)
    symmetry = symmetry_of(armature) if state.current().use_mirror else None
    twins = symmetry.twins if symmetry else {}
    done = set()
    for other in (bone, *([] if name in _PER_BONE else selection.selected_bones(armature))):
        if other.name in done:
            continue
        done |= {other.name, twins.get(other.name)}
        if other != bone:
            setattr(settings.of(other), name, getattr(settings.of(bone), name))
        _auto_key(other, name)
        if symmetry and other.name in twins:
            _mirror_setting(other, bones_of(armature)[twins[other.name]], name, symmetry)


def flip_hinge(bone: PoseBone) -> None:
    """Make the joint bend as far the other way."""
    own = settings.of(bone)
    own.bend_min, own.bend_max = -own.bend_max, -own.bend_min


def _mirror_setting(bone: PoseBone, twin: PoseBone, name: str, symmetry: Symmetry) -> None:
    before, name = read(settings.of(twin)), _OPPOSITES.get(name, name)
    if name not in before:  # an object to hold on to is seldom the same for both sides
        return
    mirror_bone(bone, symmetry)
    write(settings.of(twin), {key: value for key, value in before.items() if key != name})
    _auto_key(twin, name)


def _auto_key(bone: PoseBone, name: str) -> None:
    """With Auto Keying on, key a setting that has keys, as Blender does for its own."""
    scene = typed.context().scene
    assert scene.tool_settings
    curve = scene.tool_settings.use_keyframe_insert_auto and curve_of(bone, name)
    if curve and curve.id_data and not curve.id_data.library:
        insert_key(bone, name, scene.frame_current_final)


def _on_edit(name: str) -> Callable[[BoneSettings, Context], None]:
    def update(edited: BoneSettings, context: Context) -> None:
        global _is_spreading
        bone = getattr(context, EDITED_BONE, None)
        if bone and settings.of(bone) == edited and not _is_spreading:
            _is_spreading = True
            try:
                spread(bone, name)
            finally:
                _is_spreading = False

    return update


def register() -> None:
    """Declare the bones' settings again with a callback. Unregistering their class removes them."""
    for name, field in BoneSettings.__annotations__.items():
        setattr(BoneSettings, name, field.function(**field.keywords | {"update": _on_edit(name)}))
