"""Samples a rig and its skin again only if something that moves or shapes them has changed."""

# Without this, typing's caches keep `_Kept`, which makes the bpy 4.5 module hang at exit.
from __future__ import annotations

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Generic
from typing import cast as as_type

import bpy
import numpy as np
from bpy.types import EnumProperty, FCurve, FloatProperty, IntProperty, Object, PropertyGroup, Scene

from ..progress import Result, portion
from ..ragdoll.fitting.skeleton import Skin
from ..ragdoll.maths import memory
from ..ragdoll.maths.rotation import Array
from ..settings.paths import SETTING
from . import cast
from .check.digest import Digest
from .curves import curves_of, playing_curves
from .evaluate.dependence import Need, needs
from .evaluate.recording import Owner, Recording
from .read.skin import read_skin
from .timing import frame_rate, key_times
from .typed import drivers_of, skeleton_of
from .write.view import is_switched_off

WORTH_A_DIGEST = 0.03  # seconds of sampling
_BAKING_ONCE = 10  # times as many on a script's first bake, which is mostly its last


@dataclass
class _Kept(Generic[Result]):
    digest: str = ""
    result: Result | None = None
    is_known: bool = False  # whether it has been asked for before


def record_changes(
    scene: Scene, recording: Recording, patience: float
) -> Generator[float, None, None]:
    """As `recording.record`, but skip what is still, or moves as it did in the last bake."""
    free = [obj for obj, need in needs(scene, recording.matrices).items() if need == Need.NOTHING]
    still = [obj for obj in free if _is_still(obj) and obj not in recording.vertices]
    rigs = [obj for obj in free if obj.pose and _has_plain_settings(obj)]
    frames = recording.frames
    kept = {rig: _kept(Recording, rig, frames) for rig in rigs}
    for rig in (rig for rig in rigs if kept[rig].digest):
        recording.digests[rig] = yield from _digest(scene, [rig])
    known = {r: k.result for r, k in kept.items() if k.result and k.digest == recording.digests[r]}
    # One frame is looked at all the same, for an edit that no digest has heard of.
    glance, row = Recording(frames[len(frames) // 2 :][:1], [*still, *known]), len(frames) // 2
    yield from portion(glance.record(scene, patience), 0, 0)
    known = {rig: old for rig, old in known.items() if _agrees(glance, old, rig, row)}
    for obj in still:
        recording.matrices[obj][:] = glance.matrices[obj]
    for rig, old in known.items():
        _take_over(scene, recording, old, rig)
    start = time.perf_counter()
    yield from recording.record(scene, patience, known={*still, *known})
    seconds = time.perf_counter() - start
    for rig in rigs:
        is_first = bpy.app.background and not kept[rig].is_known
        kept[rig].is_known = True
        if rig not in known and seconds > WORTH_A_DIGEST * (_BAKING_ONCE if is_first else 1):
            if rig not in recording.digests:
                recording.digests[rig] = yield from _digest(scene, [rig])
            kept[rig].digest, kept[rig].result = recording.digests[rig], recording.of(rig)


def skin_of(
    scene: Scene, source: Object, recording: Recording, frames: Sequence[int]
) -> Generator[float, None, Skin | None]:
    """As `read_skin`, or what that gave the last time. `recording` has the motion of `source`."""
    parts = cast.followers(scene, source) if source in recording.digests else []
    if not parts or any(needs(scene, parts).values()):
        return (yield from read_skin(scene, source, frames))
    kept = _kept(Skin, source, frames)
    if not bpy.app.background:
        cast.shown_layer(scene).update()  # so that Blender tells of edits to weights
    elif not kept.is_known:  # most scripts bake once, and they pay in full for reading weights
        kept.is_known = True
        return (yield from read_skin(scene, source, frames))
    shown = recording.digests[source], [is_switched_off(part) for part in parts]
    digest = (yield from _digest(scene, parts, shown, read=[source])) if kept.digest else ""
    if digest and digest == kept.digest:
        return kept.result
    start = time.perf_counter()
    skin = yield from read_skin(scene, source, frames)
    if time.perf_counter() - start > WORTH_A_DIGEST:
        kept.digest = digest or (yield from _digest(scene, parts, shown, read=[source]))
        kept.result = skin
    return skin


def _kept(kind: type[Result], obj: Object, frames: Sequence[float]) -> _Kept[Result]:
    return as_type("_Kept[Result]", memory.recall(_nothing, kind, obj.session_uid, list(frames)))


def _nothing(*_key: object) -> _Kept[object]:
    return _Kept()


def _digest(
    scene: Scene, objects: list[Object], *more: object, read: Sequence[Object] = ()
) -> Generator[float, None, str]:
    """A digest of all that moves and shapes `objects`, except for those that have been `read`."""
    digest = Digest(frame_rate(scene), key_times(scene, 1), *more, skips=[*read], settings=False)
    return (yield from portion(digest.finish(objects), 0, 0))


def _is_still(obj: Object) -> bool:
    return not (obj.animation_data or obj.parent or obj.constraints or obj.pose)


def _has_plain_settings(rig: Object) -> bool:
    """Whether the rig's keyed settings are the curves of its action, and nothing more."""
    own, animation = set(curves_of(rig)), rig.animation_data
    others = {*playing_curves(rig), *drivers_of(rig)} - own
    is_mixed = animation and (
        animation.action_influence < 1
        or animation.action_blend_type != "REPLACE"
        or any(track.is_solo or not track.mute for track in animation.nla_tracks)
    )
    curves = others | own if is_mixed else others
    return not any(SETTING.search(curve.data_path) for curve in curves)


def _agrees(glance: Recording, old: Recording, rig: Object, row: int) -> bool:
    pairs = (glance.matrices[rig], old.matrices[rig]), (glance.poses[rig], old.poses[rig])
    return all(np.allclose(now[0], before[row], atol=1e-5, equal_nan=True) for now, before in pairs)


def _take_over(scene: Scene, recording: Recording, old: Recording, rig: Object) -> None:
    """Fill in the motion of `rig` from the `old` recording, and its settings from their keys."""
    recording.matrices[rig], recording.poses[rig] = old.matrices[rig], old.poses[rig]
    curves, times = {c.data_path: c for c in curves_of(rig)}, key_times(scene, recording.frames)
    owners: list[Owner] = [rig, skeleton_of(rig)]
    for owner in owners:
        for path in recording.values[owner]:
            if SETTING.search(path):
                recording.values[owner][path] = _played(rig, curves[path], times)
            else:
                recording.values[owner][path] = old.values[owner][path]


def _played(rig: Object, curve: FCurve, times: Array) -> list[object]:
    """The values that Blender gives a setting from its `curve`."""
    path, _, name = curve.data_path.rpartition(".")
    group = as_type(PropertyGroup, rig.path_resolve(path))
    field = group.bl_rna.properties[name]
    if curve.mute or curve.is_empty or (curve.group and curve.group.mute):
        return [getattr(group, name)] * len(times)
    values = np.array([curve.evaluate(time) for time in times.tolist()])
    if isinstance(field, EnumProperty):
        names = {item.value: item.identifier for item in field.enum_items}
        return [names.get(int(value), "") for value in values]
    if not isinstance(field, FloatProperty | IntProperty):
        return list((values > 1 - 1e-7).tolist())
    values = values.clip(field.hard_min, field.hard_max)
    return list((values if field.type == "FLOAT" else values.astype(int)).tolist())
