"""Put a solution on the rig, as its action or as a layer, in place of an earlier result."""

import math

import bpy
import numpy as np
from bpy.types import Action, AnimData, NlaStrip, Object

from .. import settings
from ..ragdoll.maths.rotation import Array
from ..scene.curves import channels, curves_of, writable_channels, write_keys
from ..scene.typed import action_of, animation_of, present
from .original import (
    is_polished,
    is_setting,
    mark_as_result,
    original_animation,
    play,
    playing_original,
    restore_unkeyed,
    result_action,
    result_layers,
    slot_of,
)
from .solving import Solution
from .tracks import copy_keys, write_track

_LAYER = "Sinew"


def put_as_action(armature: Object, solution: Solution, times: Array) -> tuple[Action, int]:
    """A copy of the animation, with new keys where they differ. Returns it and their number."""
    original, original_slot = playing_original(armature)
    with original_animation(armature):
        playing = action_of(armature)
        result = present(playing.copy()) if playing else bpy.data.actions.new(_LAYER)
        slot = slot_of(armature)
    _retire_results(armature)
    theirs = curves_of(armature)
    if original and not original.library:
        original.use_fake_user = True  # it must outlive the result
    play(armature, result, slot)
    result.use_fake_user = result.use_frame_range = False
    for track, rows in zip(solution.tracks, solution.rows, strict=True):
        write_track(armature, track, times, np.flatnonzero(rows))
    first, last = times[[0, -1]].astype(np.float32)  # as precise as keys are
    rewritten = {track.path for track in solution.tracks}
    for curve in (curve for curve in theirs if curve.data_path in rewritten):
        beyond = [key for key in curve.keyframe_points if not first <= key.co.x <= last]
        ours = present(writable_channels(armature).find(curve.data_path, index=curve.array_index))
        if beyond and len(ours.keyframe_points) == 1:  # or it would drift toward the next key
            (held,) = ours.keyframe_points
            held.interpolation = "LINEAR"
            present(ours.keyframe_points.insert(times[-1], held.co.y)).interpolation = "LINEAR"
        copy_keys(beyond, ours)
    result.name = _name(armature, original)
    mark_as_result(result, original, original_slot, solution.tracks)
    return result, sum(int(rows.sum()) for rows in solution.rows)


def put_as_layer(
    armature: Object, solution: Solution, times: Array, baked: Array
) -> tuple[Action, int]:
    """A strip of only the channels that differ, above all else. Returns its action and its keys."""
    carried = _carry_settings(armature)
    _retire_results(armature)
    animation = animation_of(armature)
    original, original_slot = animation.action, slot_of(armature)
    keyed = {curve.data_path for curve in curves_of(armature, nla=True)}
    # With the layer muted or over, what only it keys must go back to the pose that it had.
    if unkeyed := [track for track in solution.tracks if track.path not in keyed]:
        pose = _new_action(armature, f"{armature.name} Unkeyed Pose")
        for track in unkeyed:
            write_keys(armature, track.path, times[:1], [track.original], group=track.group)
        _strip_from_action(animation, f"{_LAYER} Pose", times[0], times[-1])
        mark_as_result(pose, None, "", [])
    # The active action plays above every track, so it has to become one first.
    for action, slot in ((original, original_slot), carried):
        if action:
            play(armature, action, slot)
            _push_down(animation, times)
    result = _new_action(armature, _name(armature, original))
    inside, keys = np.isin(times, baked), 0
    for track, rows in zip(solution.tracks, solution.rows, strict=True):
        # One key beyond each end keeps the slope that thinning relied on.
        numbers = np.flatnonzero(rows)
        start, end = np.flatnonzero(inside)[[0, -1]]
        near = (numbers >= numbers[numbers <= start][-1]) & (numbers <= numbers[numbers >= end][0])
        write_track(armature, track, times, numbers[near])
        keys += int(near.sum())
    _strip_from_action(animation, _LAYER, baked[0], baked[-1]).extrapolation = "NOTHING"
    mark_as_result(result, None, "", solution.tracks)
    return result, keys


def _carry_settings(armature: Object) -> tuple[Action | None, str]:
    """The Sinew settings keyed in a result that is about to go, as an action of their own."""
    if not (result := result_action(armature)) or not any(map(is_setting, curves_of(armature))):
        return None, ""
    action, slot = present(result.copy()), slot_of(armature)
    own = settings.of(action)
    action.name, own.is_result, own.original = "Sinew Settings", False, None
    for curves in channels(action):
        for curve in [curve for curve in curves if not is_setting(curve)]:
            curves.remove(curve)
    return action, slot


def _retire_results(armature: Object) -> None:
    """Take earlier results off the rig. Those that the user has polished stay in the file."""
    retired = set()
    for track in result_layers(armature):
        actions = {present(strip.action) for strip in track.strips}
        retired |= actions
        track.mute = True
        if not any(map(is_polished, actions)):
            animation_of(armature).nla_tracks.remove(track)
    if result := result_action(armature):
        retired.add(result)
        play(armature, *playing_original(armature))
        restore_unkeyed(armature, result)
    for action in retired:
        if is_polished(action):
            action.use_fake_user = True
        elif not action.users:
            bpy.data.actions.remove(action)


def _push_down(animation: AnimData, times: Array) -> None:
    """Turn the active action into a strip that plays alike, cycles and all, at `times`."""
    action = present(animation.action)
    start = min(action.frame_range[0], times[0])
    end = max(action.frame_range[1], times[-1])
    strip = _strip_from_action(animation, action.name, start, end)
    strip.blend_type, animation.action_blend_type = animation.action_blend_type, "REPLACE"
    strip.extrapolation = animation.action_extrapolation
    if animation.action_influence < 1:
        strip.use_animated_influence = True
        strip.influence, animation.action_influence = animation.action_influence, 1.0
        for key in present(strip.fcurves.find("influence")).keyframe_points:
            key.co.y = strip.influence


def _strip_from_action(animation: AnimData, name: str, start: float, end: float) -> NlaStrip:
    start, end = math.floor(start), math.ceil(end)
    track = animation.nla_tracks.new()
    track.name = name
    action = present(animation.action)
    strip = track.strips.new(action.name, start, action)
    if slot := getattr(animation, "action_slot", None):
        strip.action_slot = slot
    animation.action = None
    strip.use_sync_length = False
    # Blender keeps each end on its own side of the other, so the start is set twice.
    strip.action_frame_start = start
    strip.action_frame_end = max(end, start + 1)
    strip.action_frame_start = start
    return strip


def _new_action(armature: Object, name: str) -> Action:
    play(armature, action := bpy.data.actions.new(name), "")
    writable_channels(armature)
    return action


def _name(armature: Object, original: Action | None) -> str:
    return f"{(original or armature).name} Physics"
