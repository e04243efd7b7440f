"""Keep the animator's own animation apart from an applied result, and within reach."""

import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import bpy
import numpy as np
from bpy.types import Action, FCurve, NlaTrack, Object

from .. import settings
from ..scene.curves import channels, curves_of, twin_slot, writable_channels
from ..scene.typed import action_of, animation_of, present
from .tracks import Track, copy_keys


@contextmanager
def original_animation(armature: Object) -> Iterator[None]:
    """Play what `armature` played before Apply, with the Sinew settings that are keyed now."""
    with ExitStack() as undo:
        for track in result_layers(armature):
            if not track.mute:
                undo.callback(setattr, track, "mute", False)
                track.mute = True
                restore_unkeyed(armature, present(track.strips[0].action))
        if result := result_action(armature):
            slot = slot_of(armature)
            keyed_settings = [curve for curve in curves_of(armature) if is_setting(curve)]
            original, original_slot = playing_original(armature)
            stand_in = present(original.copy()) if original else bpy.data.actions.new(result.name)
            undo.callback(bpy.data.actions.remove, stand_in)
            undo.callback(play, armature, result, slot)
            play(armature, stand_in, original_slot)
            _replace_settings(armature, keyed_settings)
            restore_unkeyed(armature, result)
        yield


def result_action(armature: Object) -> Action | None:
    action = action_of(armature)
    return action if action and settings.of(action).is_result else None


def result_layers(armature: Object) -> list[NlaTrack]:
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    return [
        track
        for track in tracks
        if track.strips and all(s.action and settings.of(s.action).is_result for s in track.strips)
    ]


def playing_original(armature: Object) -> tuple[Action | None, str]:
    """The animator's own action, or None, and the identifier of its slot."""
    if result := result_action(armature):
        own = settings.of(result)
        return own.original, twin_slot(own.original, armature, own.original_slot)
    return action_of(armature), slot_of(armature)


def play(armature: Object, action: Action | None, slot: str) -> None:
    animation = animation_of(armature)
    animation.action = action
    if action and hasattr(action, "slots"):
        animation.action_slot = action.slots.get(slot)


def mark_as_result(action: Action, original: Action | None, slot: str, tracks: list[Track]) -> None:
    own = settings.of(action)
    own.is_result, own.original, own.original_slot = True, original, slot
    own.unkeyed = json.dumps({track.path: track.original.tolist() for track in tracks})
    own.fingerprint = _fingerprint(action)


def is_polished(result: Action) -> bool:
    """Whether the user has edited the keys that Apply wrote."""
    return bool(settings.of(result).fingerprint != _fingerprint(result))


def restore_unkeyed(armature: Object, result: Action) -> None:
    """A channel that only the result keys would otherwise stay where the result left it."""
    for path, values in json.loads(settings.of(result).unkeyed or "{}").items():
        bone_path, _, name = path.rpartition(".")
        try:
            holder = armature.path_resolve(bone_path) if bone_path else armature
            setattr(holder, name, values if len(values) > 1 else values[0])
        except ValueError:
            continue  # the bone has been renamed or removed since


def slot_of(armature: Object) -> str:
    slot = getattr(armature.animation_data, "action_slot", None)
    return slot.identifier if slot else ""


def is_setting(curve: FCurve) -> bool:
    return bool(curve.data_path.rpartition('"].')[2].startswith("sinew."))


def _replace_settings(armature: Object, keyed_settings: list[FCurve]) -> None:
    curves = writable_channels(armature)
    for curve in [curve for curve in curves if is_setting(curve)]:
        curves.remove(curve)
    for curve in keyed_settings:
        copy = curves.new(curve.data_path, index=curve.array_index)
        copy_keys(curve.keyframe_points, copy)
        copy.mute, copy.extrapolation = curve.mute, curve.extrapolation
        for modifier in curve.modifiers:
            twin = copy.modifiers.new(modifier.type)
            for field in modifier.bl_rna.properties:
                if not field.is_readonly:
                    setattr(twin, field.identifier, getattr(modifier, field.identifier))


def _fingerprint(action: Action) -> str:
    total = 0
    for curve in (curve for curves in channels(action) for curve in curves):
        if not is_setting(curve):
            points = np.empty(2 * len(curve.keyframe_points), np.float32)
            curve.keyframe_points.foreach_get("co", points)
            total = zlib.crc32(points.tobytes(), total)
    return f"{total:08x}"
