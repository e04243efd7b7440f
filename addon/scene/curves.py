"""F-curves on every Blender version: 4.3 has no action slots, and 5 has nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from typing import cast as as_type

import bpy
import numpy as np
from bpy.types import Action, AnimData, FCurve, NlaStrip
from numpy.typing import ArrayLike

from ..errors import SinewError
from ..ragdoll.maths.rotation import Array
from .typed import Animated, Curves, action_of, animation_of, drivers_of, present

_HAS_SLOTS = bpy.app.version >= (4, 4)
_INTERPOLATION = {"CONSTANT": 0, "LINEAR": 1, "BEZIER": 2}


def channels(action: Action, slot: "bpy.types.ActionSlot | None" = None) -> list[Curves]:
    """The F-curve collections of `action`: that of `slot`, or of all its slots."""
    if not _HAS_SLOTS:
        return [action.fcurves]  # type: ignore[attr-defined]
    strips = (_keyframed(strip) for layer in action.layers for strip in layer.strips)
    bags = (bag for strip in strips for bag in strip.channelbags)
    return [bag.fcurves for bag in bags if slot is None or bag.slot == slot]


def channels_of(owner: Animated, nla: bool = False, muted: bool = True) -> Iterator[Curves]:
    """The F-curve collections of the action on `owner`, and with `nla` those of its strips."""
    animation = owner.animation_data
    if animation is None:
        return
    tracks = [t for t in animation.nla_tracks if nla and (muted or t.is_solo or not t.mute)]
    strips = [strip for track in tracks for strip in track.strips]
    for strip in strips:  # it grows by the strips inside meta strips
        strips += strip.strips
    users: list[AnimData | NlaStrip] = [animation, *strips]
    for user in users:
        slot = user.action_slot if _HAS_SLOTS else None
        if user.action and (slot or not _HAS_SLOTS):
            yield from channels(user.action, slot)


def curves_of(owner: Animated, nla: bool = False) -> list[FCurve]:
    return [curve for curves in channels_of(owner, nla) for curve in curves]


def playing_curves(owner: Animated) -> list[FCurve]:
    """The curves of the action and of the unmuted tracks. Importers mute all the other clips."""
    return [curve for curves in channels_of(owner, nla=True, muted=False) for curve in curves]


def animated_paths(owner: Animated) -> set[str]:
    """The data paths of the keys that play on `owner`, and of its drivers."""
    return {curve.data_path for curve in (*playing_curves(owner), *drivers_of(owner))}


def is_animated(owner: Animated, path: str) -> bool:
    """Whether `path`, a number or a 3D vector, is among the `animated_paths`. This is quicker."""
    lists = list(channels_of(owner, nla=True, muted=False))
    is_keyed = any(curves.find(path, index=index) for curves in lists for index in range(3))
    return is_keyed or any(driver.data_path == path for driver in drivers_of(owner))


def value_at(owner: Animated, path: str) -> object:
    """The property at `path` as a plain value, which stays as it is when the property changes."""
    value = owner.path_resolve(path)
    return value if isinstance(value, str | int | float) else tuple(value)  # type: ignore[arg-type]


def assign(owner: Animated, action: Action | None) -> None:
    """Play `action` on `owner`, through its first fitting slot unless Blender finds a better."""
    animation = animation_of(owner)
    animation.action = action
    if _HAS_SLOTS and action and not animation.action_slot:
        animation.action_slot = next(iter(animation.action_suitable_slots), None)


def play_a_copy(user: bpy.types.AnimData | bpy.types.NlaStrip) -> None:
    """Have `user` play a copy of its action, if it has one, through the same slot."""
    slot = user.action_slot.identifier if _HAS_SLOTS and user.action_slot else ""
    user.action = user.action and user.action.copy()
    if slot and user.action:
        user.action_slot = user.action.slots[slot]


def twin_slot(action: bpy.types.Action | None, owner: bpy.types.Object, stored: str) -> str:
    """The slot of `action` that `owner` plays a copy of, whatever either is named by now.

    A copy keeps the slots' handles, and so does the slot that an action from 4.3 is given.
    Failing that it is the `stored` identifier, or else the only slot there is.
    """
    slots = list(getattr(action, "slots", ()))
    playing = getattr(owner.animation_data, "action_slot", None)
    found = (
        [slot for slot in slots if playing and slot.handle == playing.handle]
        or [slot for slot in slots if slot.identifier == stored]
        or (slots if stored and len(slots) == 1 else [])
    )
    if action and slots and stored and not found:
        raise SinewError(
            f'The slot that "{owner.name}" played is gone from the action "{action.name}".'
            " Assign that action and one of its slots again"
        )
    return found[0].identifier if found else ""


def writable_channels(owner: Animated) -> Curves:
    """The F-curve collection of the action on `owner`, made if there is none."""
    animation = animation_of(owner)
    if not animation.action:
        animation.action = bpy.data.actions.new(owner.name)
    action = animation.action
    if not _HAS_SLOTS:
        return channels(action)[0]
    if not animation.action_slot:
        animation.action_slot = action.slots.new(owner.id_type, owner.name)
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return present(_keyframed(strip).channelbag(animation.action_slot, ensure=True)).fcurves


def write_keys(
    owner: Animated,
    data_path: str,
    frames: ArrayLike,
    values: ArrayLike,
    interpolation: str | Sequence[str] = "LINEAR",
    group: str = "",
) -> None:
    """Replace the keys of a property, in bulk. `values` is (frames,) or (frames, components).

    `interpolation` is for all keys, or one a key. A component that never changes gets a single key.
    """
    columns = np.reshape(values, (np.size(frames), -1)).T
    curves = writable_curves(owner, [(data_path, len(columns), group)])
    for _ in fill_curves(curves, frames, columns, interpolation):
        pass


def writable_curves(owner: Animated, properties: Iterable[tuple[str, int, str]]) -> list[FCurve]:
    """A curve for each component of `properties`, each of which is a path, a width and a group."""
    curves = writable_channels(owner)
    is_new = not len(curves)  # which saves a search through all of them for each one
    return [
        (None if is_new else curves.find(path, index=index))
        or _new_curve(curves, path, index, group)
        for path, width, group in properties
        for index in range(width)
    ]


def fill_curves(
    curves: list[FCurve], frames: ArrayLike, columns: Array, interpolation: str | Sequence[str]
) -> Iterator[FCurve]:
    """As `write_keys`, for `columns` (curves, frames). Yields each curve when it is done."""
    columns = columns.astype(np.float32)
    counts = np.where((columns == columns[:, :1]).all(1), 1, columns.shape[1]).tolist()
    points = np.empty((columns.shape[1], 2), np.float32)
    points[:, 0] = frames
    names = [interpolation] if isinstance(interpolation, str) else interpolation
    modes = np.full(len(points), [_INTERPOLATION[name] for name in names], np.int32)
    for curve, column, count in zip(curves, columns, counts, strict=True):
        points[:, 1] = column
        keys = curve.keyframe_points
        keys.clear()
        keys.add(count)
        keys.foreach_set("co", points[:count].ravel())
        keys.foreach_set("interpolation", modes[:count])
        curve.update()
        yield curve


def key_driver(
    owner: Animated, path: str, index: int, times: ArrayLike = (), values: ArrayLike = ()
) -> FCurve:
    """A new driver that maps the frame through these keys. With no keys it passes its value on."""
    curve = owner.driver_add(path, index)
    assert isinstance(curve, FCurve) and curve.driver
    curve.driver.expression, curve.extrapolation = "frame", "CONSTANT"
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    keys, points = curve.keyframe_points, np.column_stack([times, values]).astype(np.float32)
    keys.clear()
    keys.add(len(points))
    keys.foreach_set("co", points.ravel())
    keys.foreach_set("interpolation", [_INTERPOLATION["LINEAR"]] * len(points))
    curve.update()
    return curve


def remove_action(owner: Animated) -> None:
    """Take the action off `owner`, and delete it unless something else uses it."""
    action = action_of(owner)
    if action:
        animation_of(owner).action = None
        if not action.users:
            bpy.data.actions.remove(action)


def _keyframed(strip: object) -> "bpy.types.ActionKeyframeStrip":
    """`strip` with its real type: Blender has only keyframed strips."""
    return as_type("bpy.types.ActionKeyframeStrip", strip)


def _new_curve(curves: Curves, data_path: str, index: int, group: str) -> FCurve:
    if not _HAS_SLOTS:
        return curves.new(data_path, index=index, action_group=group)  # type: ignore[call-arg]
    curve = curves.new(data_path, index=index)
    if group:
        groups = as_type("bpy.types.ActionChannelbag", curves.data).groups
        curve.group = groups.get(group) or groups.new(group)
    return curve
