"""Carries what the user changed on the objects of a result over to those that replace them.

Each copy notes how it was made. Whatever differs from that note is the user's.
"""

import json
from collections.abc import Iterable

import bpy
from bpy.types import ID, Constraint, Key, Modifier, Object

from .. import cast
from ..check.digest import animated_on
from ..check.own_values import of_data, of_values
from ..curves import assign
from ..typed import Animated, Struct, action_of, animation_of, drivers_of, present, strips_of
from .copies import has_own_data

_NOTE, _BLOCKS = "_sinew_made_with", "_sinew_made_of"
_PLACE = ("location", "rotation_mode", "rotation_euler", "rotation_quaternion", "scale")
_STRIP = (
    *("action_frame_end", "action_frame_start", "repeat", "scale", "frame_start_ui"),
    *("blend_type", "extrapolation", "blend_in", "blend_out", "use_reverse", "mute"),
)
_NOT_COPIED = ("COLLISION", "HOOK")  # the modifiers that Blender's own operator does not copy


def carry_over(old: Object | None, new: Object, original: Object) -> None:
    """Note how `new` was made from `original`, and then give it the user's changes to `old`."""
    blocks: dict[str, ID | None] = {}
    blocks |= {str(row): slot.material for row, slot in enumerate(new.material_slots)}
    blocks |= {"action": None if cast.is_physics_rig(new) else action_of(new)}
    blocks |= {"data": None if new.pose else new.data}
    blocks |= {"shapes": action_of(keys) if (keys := _shape_keys(new)) else None}
    new[_BLOCKS] = {key: block for key, block in blocks.items() if block}
    new[_NOTE] = json.dumps(note := _describe(new))
    if old is None or old.type != new.type:
        return
    now = _describe(old)
    # A result from before release 2.0 has no note. There, what its original lacks is the user's.
    was = json.loads(old.get(_NOTE) or json.dumps({key: now.get(key) for key in note}))
    was_of = old.get(_BLOCKS, new[_BLOCKS])
    changed = {key for key in now.keys() | was.keys() if now.get(key) != was.get(key)}
    if has_own_data(old):
        _keep_own_data(old, new, changed, is_original_same=was.get("data") == note.get("data"))
        _keep_action(_shape_keys(old), _shape_keys(new), was_of.get("shapes"))
    elif old.get(_NOTE) and not old.pose and old.data not in (original.data, was_of.get("data")):
        _keep_data(old, new)  # the user has given it other data, as by applying a modifier
    _keep_materials(old, new, [was_of.get(str(row)) for row in range(len(old.material_slots))])
    _keep_modifiers(old, new, _named(changed, "modifier "))
    if cast.is_physics_rig(new):
        return  # its motion is kept as a take
    _keep_constraints(old, new, _named(changed, "constraint "))
    if "place" in changed:
        for name in _PLACE:
            setattr(new, name, getattr(old, name))
    _keep_action(old, new, was_of.get("action"))
    if "layers" in changed:
        _keep_layers(old, new)


def _describe(obj: Object) -> dict[str, object]:
    note: dict[str, object] = {"place": of_values(obj, _PLACE)}
    note |= {f"modifier {each.name}": of_values(each) for each in obj.modifiers}
    note |= {f"constraint {each.name}": of_values(each) for each in obj.constraints}
    strips = [[each.frame_start, each.frame_end, each.mute] for each in strips_of(obj)]
    note["layers"] = [strips, len(drivers_of(obj))]
    if has_own_data(obj):
        note["data"], keys = of_data(obj), _shape_keys(obj)
        animated, blocks = animated_on(keys), keys.key_blocks if keys else ()
        free = (block for block in blocks if block.path_from_id("value") not in animated)
        note |= {f"shape {block.name}": block.value for block in free}
    return note


def _shape_keys(obj: Object) -> Key | None:
    return getattr(obj.data, "shape_keys", None)


def _named(keys: Iterable[str], prefix: str) -> set[str]:
    return {key.removeprefix(prefix) for key in keys if key.startswith(prefix)}


def _keep_own_data(old: Object, new: Object, changed: set[str], is_original_same: bool) -> None:
    if "data" in changed and is_original_same:
        _keep_data(old, new)
    elif "data" in changed:  # both were edited. The original's is shown, and this stays in the file
        present(old.data).use_fake_user = True
    if (theirs := _shape_keys(old)) and (ours := _shape_keys(new)):
        for name in (
            _named(changed, "shape ") & {*theirs.key_blocks.keys()} & {*ours.key_blocks.keys()}
        ):
            ours.key_blocks[name].value = theirs.key_blocks[name].value


def _keep_action(old: Animated | None, new: Animated | None, was: object) -> None:
    if old and new and action_of(old) not in (None, was):
        assign(new, action_of(old))


def _keep_layers(old: Object, new: Object) -> None:
    """Copy the NLA tracks of `old` to `new`, and the drivers that `new` lacks."""
    animation = animation_of(new)
    for track in list(animation.nla_tracks):
        animation.nla_tracks.remove(track)
    for theirs in animation_of(old).nla_tracks:
        track = animation.nla_tracks.new()
        track.name, track.mute = theirs.name, theirs.mute
        for strip in (strip for strip in theirs.strips if strip.action):
            twin = track.strips.new(strip.name, round(strip.frame_start), present(strip.action))
            for name in _STRIP:
                setattr(twin, name, getattr(strip, name))
    for driver in drivers_of(old):
        if not animation.drivers.find(driver.data_path, index=driver.array_index):
            animation.drivers.from_existing(src_driver=driver)


def _keep_data(old: Object, new: Object) -> None:
    fresh, is_own = new.data, has_own_data(new)
    new.data = old.data
    if fresh and is_own:
        bpy.data.batch_remove([fresh])


def _keep_materials(old: Object, new: Object, were: list[object]) -> None:
    for row, (slot, was) in enumerate(zip(old.material_slots, were, strict=True)):
        is_shared = slot.link == "DATA" and not has_own_data(old)
        if slot.material == was or is_shared:
            continue
        while has_own_data(new) and row >= len(new.material_slots):
            new.data.materials.append(None)  # type: ignore[union-attr]
        if row < len(new.material_slots):
            new.material_slots[row].link = slot.link if has_own_data(new) else "OBJECT"
            new.material_slots[row].material = slot.material


def _keep_modifiers(old: Object, new: Object, names: set[str]) -> None:
    for modifier in [each for each in new.modifiers if each.name in names]:
        new.modifiers.remove(modifier)
    for row, modifier in enumerate(old.modifiers):
        if modifier.name in names:
            _copy_modifier(old, modifier, new)
            if (found := new.modifiers.find(modifier.name)) >= 0:
                new.modifiers.move(found, min(row, len(new.modifiers) - 1))


def _copy_modifier(old: Object, modifier: Modifier, new: Object) -> None:
    if modifier.type not in _NOT_COPIED:
        with bpy.context.temp_override(object=old, active_object=old, selected_objects=[new]):
            bpy.ops.object.modifier_copy_to_selected(modifier=modifier.name)
    elif twin := new.modifiers.new(modifier.name, modifier.type):
        _copy_values(modifier, twin)
        if isinstance(modifier, bpy.types.HookModifier):
            twin.vertex_indices_set(modifier.vertex_indices[:])  # type: ignore[attr-defined, index]
        elif old.collision and new.collision:
            _copy_values(old.collision, new.collision)


def _keep_constraints(old: Object, new: Object, names: set[str]) -> None:
    replaced: list[Constraint] = [each for each in new.constraints if each.name in names]
    for constraint in replaced:
        new.constraints.remove(constraint)
    for row, constraint in enumerate(old.constraints):
        if constraint.name in names:
            new.constraints.copy(constraint)
            new.constraints.move(len(new.constraints) - 1, min(row, len(new.constraints) - 1))


def _copy_values(model: Struct, twin: Struct) -> None:
    for field in model.bl_rna.properties:
        if not field.is_readonly:
            setattr(twin, field.identifier, getattr(model, field.identifier))
