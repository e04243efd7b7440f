"""Putting a flight on the user's own object, and taking it off again without loss.

The flight is keyed in a copy of the object's action, and whatever else would move the object is
switched off. Keys that the user edits in the copy, such as the trigger's, go back to the original.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Action, Constraint, FCurve, Object

from ..scene.curves import (
    assign,
    channels_of,
    curves_of,
    remove_action,
    twin_slot,
    writable_channels,
)
from ..scene.recipe import Json
from ..scene.typed import Struct, animation_of, present
from ..settings.aircraft import aircraft_of

_MARK = "sinew_flight"
_DELTAS = {
    "delta_location": (0, 0, 0),
    "delta_rotation_euler": (0, 0, 0),
    "delta_rotation_quaternion": (1, 0, 0, 0),
}
_MOTION = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", *_DELTAS)
_MIXING = {"action_blend_type": "REPLACE", "action_influence": 1.0}

Description = dict[str, Json]


def is_baked(obj: Object) -> bool:
    return bool(aircraft_of(obj).own_state)


def take_over(obj: Object) -> None:
    """Leave `obj` with an action in which nothing moves it, ready for the flight's keys."""
    release(obj)
    settings, animation = aircraft_of(obj), animation_of(obj)
    own = animation.action
    settings.own_action, settings.own_state = own, json.dumps(_state(obj))
    if own:
        _play(obj, own.copy(), _slot(obj))
    curves = writable_channels(obj)
    for curve in [curve for curve in curves if curve.data_path in _MOTION]:
        curves.remove(curve)
    flight = present(animation.action)
    flight.name, flight.use_fake_user, flight[_MARK] = f"{obj.name} Flight", False, True
    for mover in _movers(obj).values():
        mover.mute = True
    _apply(obj, _DELTAS)
    _apply(animation, _MIXING)


def release(obj: Object) -> None:
    """Give `obj` its own animation back, and delete the flight."""
    if not is_baked(obj):
        return
    settings, playing = aircraft_of(obj), animation_of(obj).action
    own = settings.own_action
    _restore(obj, own)
    if own and animation_of(obj).action != own:  # the user has put another in its place
        own.use_fake_user = True
    settings.own_action, settings.own_state = None, ""
    if playing and playing.get(_MARK) and not playing.users:
        bpy.data.actions.remove(playing)


@contextmanager
def own_motion(obj: Object) -> Iterator[None]:
    """For the while, `obj` moves as if it had never been baked."""
    if not is_baked(obj):
        yield
        return
    playing, flown = animation_of(obj).action, _state(obj)
    own, before = aircraft_of(obj).own_action, set(bpy.data.actions)
    try:
        _restore(obj, own and own.copy())
        yield
    finally:
        _play(obj, playing, flown["slot"])
        _set_state(obj, flown)
        bpy.data.batch_remove(list(set(bpy.data.actions) - before))


def remove_setting_keys(obj: Object) -> None:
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


def _restore(obj: Object, own: Action | None) -> None:
    """Play `own`, with the flight's other keys, unless the user has assigned a new action."""
    state, playing = json.loads(aircraft_of(obj).own_state), animation_of(obj).action
    if not playing:
        _play(obj, own, state["slot"])
    elif playing.get(_MARK):
        edited, slot = _other_keys(obj), twin_slot(own, obj, state["slot"])
        _play(obj, own, slot)
        if edited != _other_keys(obj):
            if own and own.library:
                _play(obj, own.copy(), slot)
            _set_other_keys(obj, edited)
    _set_state(obj, state)


def _slot(obj: Object) -> str | None:
    slot = getattr(obj.animation_data, "action_slot", None)
    return slot.identifier if slot else None


def _play(obj: Object, action: Action | None, slot: str | None) -> None:
    assign(obj, action)
    if action and slot and slot in getattr(action, "slots", ()):
        animation_of(obj).action_slot = action.slots[slot]


def _movers(obj: Object) -> dict[str, Constraint | FCurve]:
    """The constraints and drivers that would override the flight's keys."""
    drivers = (curve for curve in animation_of(obj).drivers if curve.data_path in _MOTION)
    return {f"constraint {constraint.name}": constraint for constraint in obj.constraints} | {
        f"driver {curve.data_path} {curve.array_index}": curve for curve in drivers
    }


def _state(obj: Object) -> Description:
    return {
        "slot": _slot(obj),
        "motion": {name: getattr(obj, name)[:] for name in _MOTION},
        "mixing": {name: getattr(obj.animation_data, name) for name in _MIXING},
        "muted": {name: mover.mute for name, mover in _movers(obj).items()},
    }


def _set_state(obj: Object, state: Description) -> None:
    _apply(obj, state["motion"])
    _apply(animation_of(obj), state["mixing"])
    for name, mover in _movers(obj).items():
        mover.mute = state["muted"].get(name, mover.mute)


def _other_keys(obj: Object) -> dict[tuple[str, int], Description]:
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


def _set_other_keys(obj: Object, wanted: dict[tuple[str, int], Description]) -> None:
    existing, curves = _other_keys(obj), writable_channels(obj)
    for path, index in existing.keys() | wanted.keys():
        description = wanted.get((path, index))
        if description == existing.get((path, index)):
            continue
        if (path, index) in existing:
            curves.remove(present(curves.find(path, index=index)))
        if description:
            curve = curves.new(path, index=index)
            _apply(curve, description["curve"])
            curve.keyframe_points.add(len(description["keys"]))
            for key, values in zip(curve.keyframe_points, description["keys"], strict=True):
                _apply(key, values)
            for kind, values in description["modifiers"]:
                _apply(present(curve.modifiers.new(kind)), values)
            curve.update()


def _describe(item: Struct) -> Description:
    """The plain values of a key or a modifier. `co_ui` would move a key's handles again."""
    return {
        prop.identifier: value[:] if getattr(prop, "is_array", False) else value
        for prop in item.bl_rna.properties
        if not prop.is_readonly and not prop.identifier.startswith(("co_ui", "select", "active"))
        for value in [getattr(item, prop.identifier)]
    }


def _apply(item: Struct, values: Description) -> None:
    for name, value in values.items():
        setattr(item, name, value)
