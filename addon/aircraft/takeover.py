"""Putting a flight on the user's own object, and taking it off again without loss.

The flight is keyed in a copy of the object's action, and whatever else would move the object is
switched off. Keys that the user edits in the copy, such as the trigger's, go back to the original.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..scene.curves import (
    assign,
    channels_of,
    curves_of,
    remove_action,
    twin_slot,
    writable_channels,
)

_MARK = "sinew_flight"
_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
}
_MOTION = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", *_DELTAS)
_MIXING = {"action_blend_type": "REPLACE", "action_influence": 1.0}

Description = dict[str, Any]


def is_baked(obj: Any) -> bool:
    return bool(obj.sinew.aircraft.own_state)


def take_over(obj: Any) -> None:
    """Leave `obj` with an action in which nothing moves it, ready for the flight's keys."""
    release(obj)
    settings, animation = obj.sinew.aircraft, obj.animation_data_create()
    own = animation.action
    settings.own_action, settings.own_state = own, json.dumps(_state(obj))
    if own:
        _play(obj, own.copy(), _slot(obj))
    curves = writable_channels(obj)
    for curve in [curve for curve in curves if curve.data_path in _MOTION]:
        curves.remove(curve)
    flight = animation.action
    flight.name, flight.use_fake_user, flight[_MARK] = f"{obj.name} Flight", False, True
    for mover in _movers(obj).values():
        mover.mute = True
    _apply(obj, _DELTAS)
    _apply(animation, _MIXING)


def release(obj: Any) -> None:
    """Give `obj` its own animation back, and delete the flight."""
    if not is_baked(obj):
        return
    settings, playing = obj.sinew.aircraft, obj.animation_data_create().action
    own = settings.own_action
    _restore(obj, own)
    if own and obj.animation_data.action != own:  # the user has put another in its place
        own.use_fake_user = True
    settings.own_action, settings.own_state = None, ""
    if playing and _MARK in playing and not playing.users:
        bpy.data.actions.remove(playing)


@contextmanager
def own_motion(obj: Any) -> Iterator[None]:
    """For the while, `obj` moves as if it had never been baked."""
    if not is_baked(obj):
        yield
        return
    playing, flown = obj.animation_data_create().action, _state(obj)
    own, before = obj.sinew.aircraft.own_action, set(bpy.data.actions)
    try:
        _restore(obj, own and own.copy())
        yield
    finally:
        _play(obj, playing, flown["slot"])
        _set_state(obj, flown)
        bpy.data.batch_remove(list(set(bpy.data.actions) - before))


def remove_setting_keys(obj: Any) -> None:
    """Unless another object plays the same action."""
    animation, prefix = obj.animation_data, "sinew.aircraft."
    if not animation:
        return
    action = animation.action
    private = action and not action.library and action.users - action.use_fake_user == 1
    had_keys = bool(curves_of(obj))
    for curves in (animation.drivers, *(channels_of(obj) if private else ())):
        for curve in [curve for curve in curves if curve.data_path.startswith(prefix)]:
            curves.remove(curve)
    if had_keys and not curves_of(obj):
        remove_action(obj)


def _restore(obj: Any, own: Any) -> None:
    """Play `own`, with the flight's other keys, unless the user has assigned a new action."""
    state, playing = json.loads(obj.sinew.aircraft.own_state), obj.animation_data.action
    if not playing:
        _play(obj, own, state["slot"])
    elif _MARK in playing:
        edited, slot = _other_keys(obj), twin_slot(own, obj, state["slot"])
        _play(obj, own, slot)
        if edited != _other_keys(obj):
            if own and own.library:
                _play(obj, own.copy(), slot)
            _set_other_keys(obj, edited)
    _set_state(obj, state)


def _slot(obj: Any) -> str | None:
    slot = getattr(obj.animation_data, "action_slot", None)
    return slot.identifier if slot else None


def _play(obj: Any, action: Any, slot: str | None) -> None:
    assign(obj, action)
    if action and slot and slot in getattr(action, "slots", ()):
        obj.animation_data.action_slot = action.slots[slot]


def _movers(obj: Any) -> dict[str, Any]:
    """The constraints and drivers that would override the flight's keys."""
    drivers = (curve for curve in obj.animation_data.drivers if curve.data_path in _MOTION)
    return {f"constraint {constraint.name}": constraint for constraint in obj.constraints} | {
        f"driver {curve.data_path} {curve.array_index}": curve for curve in drivers
    }


def _state(obj: Any) -> Description:
    return {
        "slot": _slot(obj),
        "motion": {name: getattr(obj, name)[:] for name in _MOTION},
        "mixing": {name: getattr(obj.animation_data, name) for name in _MIXING},
        "muted": {name: mover.mute for name, mover in _movers(obj).items()},
    }


def _set_state(obj: Any, state: Description) -> None:
    _apply(obj, state["motion"])
    _apply(obj.animation_data, state["mixing"])
    for name, mover in _movers(obj).items():
        mover.mute = state["muted"].get(name, mover.mute)


def _other_keys(obj: Any) -> dict[tuple[str, int], Description]:
    """Everything that the action animates besides the object's motion."""
    return {
        (curve.data_path, curve.array_index): {
            "curve": {name: getattr(curve, name) for name in ("extrapolation", "mute")},
            "keys": [_describe(key) for key in curve.keyframe_points],
            "modifiers": [(modifier.type, _describe(modifier)) for modifier in curve.modifiers],
        }
        for curve in curves_of(obj)
        if curve.data_path not in _MOTION
    }


def _set_other_keys(obj: Any, wanted: dict[tuple[str, int], Description]) -> None:
    present, curves = _other_keys(obj), writable_channels(obj)
    for path, index in present.keys() | wanted.keys():
        description = wanted.get((path, index))
        if description == present.get((path, index)):
            continue
        if (path, index) in present:
            curves.remove(curves.find(path, index=index))
        if description:
            curve = curves.new(path, index=index)
            _apply(curve, description["curve"])
            curve.keyframe_points.add(len(description["keys"]))
            for key, values in zip(curve.keyframe_points, description["keys"], strict=True):
                _apply(key, values)
            for kind, values in description["modifiers"]:
                _apply(curve.modifiers.new(kind), values)
            curve.update()


def _describe(item: Any) -> Description:
    """The plain values of a key or a modifier. `co_ui` would move a key's handles again."""
    return {
        prop.identifier: value[:] if getattr(prop, "is_array", False) else value
        for prop in item.bl_rna.properties
        if not prop.is_readonly and not prop.identifier.startswith(("co_ui", "select", "active"))
        for value in [getattr(item, prop.identifier)]
    }


def _apply(item: Any, values: Description) -> None:
    for name, value in values.items():
        setattr(item, name, value)
