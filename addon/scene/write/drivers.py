"""Has the drivers and shape keys of a result read the result, and not the animated rig.

A physics rig has no constraints, drivers or properties. So drivers read a *mechanism*: a hidden
copy of the user's rig that has all those, and whose body is posed by the physics rig. It needs no
keys of its own, so it follows any take, and any edit of the result.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import bpy
import numpy as np
from bpy.types import ID, Camera, DriverTarget, DriverVariable, FCurve, Key, Object, PoseBone, Scene

from ... import settings
from ...progress import finish
from ...ragdoll.maths.rotation import Array
from .. import cast
from ..clips import span_of
from ..curves import key_driver, playing_curves
from ..evaluate.recording import Recording
from ..read.hanging import blocks_of, targets_of
from ..read.repeating import clip_frames, repeated_span
from ..read.wiring import Wiring, bone_in, chain_of
from ..timing import key_times
from ..typed import Animated, bones_of, drivers_of
from .copies import Made, give_own_data, retarget, unlinked_copy

LAG = "_sinew_lag"  # keyed on a physics rig: the frames by which it is behind its clip

_CHANNEL = re.compile(r"(?:^|\]\.)(location|rotation_\w+|scale)(?:\[(\d)\]|\.([wxyz]))$")
_PLACE = re.compile(r"(^|\]\.)(location|rotation_[eqa]\w+|scale|matrix\w*|head|tail)\b[^\"]*$")
_KINDS = {
    "location": "LOC",
    "rotation_euler": "ROT",
    "rotation_quaternion": "ROT",
    "scale": "SCALE",
}
_CHAINS = ("IK", "SPLINE_IK")


def follow_results(
    scene: Scene, results: dict[Object, Made], late: Collection[Object], frames: Sequence[int]
) -> None:
    """Point the copies at each other.

    `results` is by source, and may gain a mechanism under its rig.
    The `late` sources may fall behind their clips, which are sampled on `frames`.
    """
    made = {original: copy for own in results.values() for original, copy in own.items()}
    reads = _Reads(results, late)
    followers = [original for original in made if original not in results]
    read = {t.id for o in followers for b in blocks_of(o) for v, t in targets_of(b) if reads(v, t)}
    twins: dict[ID, ID] = dict(made.items())
    for source, own in results.items():
        if source.pose and not read.isdisjoint(blocks_of(source)):
            mechanism = own[own[source]] = unlinked_copy(source)
            twins |= give_own_data(mechanism) | {source: mechanism}
            retarget(mechanism, made | {source: mechanism})
            _pose_by(mechanism, own[source])
    waiting = [obj for obj in followers if obj.data]
    owners = {original: source for source, own in results.items() for original in own}
    while needy := [o for o in waiting if _needs_own_data(o, twins, reads, owners[o] in late)]:
        for original in needy:
            twins |= give_own_data(made[original])
            waiting.remove(original)
    for source, own in results.items():
        rig = own[source]
        for original, copy in own.items():
            if copy == rig:
                continue
            model = source if original == rig else original
            retarget(copy, {} if original == rig else made)
            pairs = zip(blocks_of(model), blocks_of(copy), strict=True)
            for block, twin in [(block, twin) for block, twin in pairs if block != twin]:
                for variable, target in list(targets_of(twin)):
                    if target.id in twins and reads(variable, target):
                        _point(variable, target, twins[target.id], target.id in results)
                if source in late and (model == source or isinstance(block, Key)):
                    _play_late(scene, source, block, twin, rig, frames)


class _Reads:
    """Tells whether a driver reads something that is not the same in the result."""

    def __init__(self, sources: Collection[Object], late: Collection[Object]) -> None:
        self._paths: dict[ID, set[str]] = {}
        for source in sources:
            for block in blocks_of(source)[:2] if source.pose else [source]:
                keyed = playing_curves(block) if source in late else ()
                curves = (*drivers_of(block), *keyed) if source.pose else ()
                self._paths[block] = {curve.data_path for curve in curves}
            if source.pose:
                self._paths[source] |= {f"data{p}" for p in self._paths[blocks_of(source)[1]]}

    def __call__(self, variable: DriverVariable, target: DriverTarget) -> bool:
        """A slider of the rig is the same in the result, and so goes on working without a bake."""
        if variable.type != "SINGLE_PROP" or target.id not in self._paths:
            return True
        path = re.sub(r"\[\d+\]$", "", target.data_path)
        return path in self._paths[target.id] or bool(_PLACE.search(path))


def _needs_own_data(obj: Object, twins: dict[ID, ID], reads: _Reads, is_late: bool) -> bool:
    for block in blocks_of(obj)[1:]:
        if is_late and isinstance(block, Key) and playing_curves(block):
            return True
        if isinstance(block, Camera) and block.dof and block.dof.focus_object in twins:
            return True
        if any(target.id in twins and reads(v, target) for v, target in targets_of(block)):
            return True
    return False


def _pose_by(mechanism: Object, rig: Object) -> None:
    """Have `rig` pose `mechanism`, except for helpers, which follow by constraints or drivers."""
    wiring, bones = Wiring(mechanism, poses_only=True), list(bones_of(mechanism))
    bodies = wiring.upstream(row for row, bone in enumerate(bones) if settings.of(bone).is_body)
    driven = {bone_in(c.data_path) for c in drivers_of(mechanism) if _PLACE.search(c.data_path)}
    helpers: set[PoseBone] = set()
    for row, bone in enumerate(bones):
        is_tied = any(next(cast.links_of(each), None) for each in bone.constraints)
        if (is_tied or bone.name in driven) and row not in bodies:
            helpers |= {bones[each] for each in wiring.downstream(row)}
    posed: list[Object | PoseBone] = [mechanism, *(bone for bone in bones if bone not in helpers)]
    for holder in posed:
        for constraint in holder.constraints:
            constraint.mute = True
        tie = holder.constraints.new("COPY_TRANSFORMS")
        assert isinstance(tie, bpy.types.CopyTransformsConstraint)
        tie.target, tie.subtarget = rig, "" if holder == mechanism else holder.name
    for bone in bones:
        bone.custom_shape = None
    mechanism.hide_viewport = mechanism.hide_render = True


def _point(variable: DriverVariable, target: DriverTarget, twin: ID, is_source: bool) -> None:
    """Point `target` at `twin`.

    A simulated bone's channels have no keys there, so its pose is read.
    """
    source, target.id = target.id, twin
    if not (is_source and isinstance(source, Object)):
        return
    is_path = variable.type == "SINGLE_PROP"
    name = bone_in(target.data_path) if is_path else target.bone_target
    holder = source.pose.bones.get(name) if source.pose and name else source
    if holder is None or _is_constrained(holder):
        return
    channel = _CHANNEL.search(target.data_path) if is_path else None
    if channel and channel[1] in _KINDS:
        is_quaternion = channel[1] == "rotation_quaternion"
        axis = channel[3] or ("wxyz" if is_quaternion else "xyz")[int(channel[2])]
        variable.type = "TRANSFORMS"
        target.bone_target, target.transform_space = name, "TRANSFORM_SPACE"
        target.transform_type = f"{_KINDS[channel[1]]}_{axis.upper()}"  # type: ignore[assignment]
        target.rotation_mode = "QUATERNION" if is_quaternion else "AUTO"
    if variable.type == "TRANSFORMS" and target.transform_space == "TRANSFORM_SPACE":
        target.transform_space = "LOCAL_SPACE"
    if target.rotation_mode == "AUTO" and len(holder.rotation_mode) == len("XYZ"):
        target.rotation_mode = holder.rotation_mode  # type: ignore[assignment]


def _is_constrained(holder: Object | PoseBone) -> bool:
    """Whether a constraint poses `holder`, whose channels then never were its pose."""
    tips = (holder, *holder.children_recursive) if isinstance(holder, PoseBone) else ()
    chains = (chain_of(tip, c) for tip in tips for c in tip.constraints if c.type in _CHAINS)
    is_tied = any(next(cast.links_of(each), None) for each in holder.constraints)
    return is_tied or any(holder in chain for chain in chains)


def _play_late(
    scene: Scene,
    source: Object,
    block: Animated,
    twin: Animated,
    rig: Object,
    frames: Sequence[int],
) -> None:
    """Have the keyed shape keys or properties of `block` play on `twin` as late as `rig` is.

    They repeat with the clip of `source` if their keys lie within it.
    """
    curves, span = playing_curves(block), repeated_span(scene, source)
    paths = {curve.data_path for curve in curves}
    paths -= {curve.data_path for curve in drivers_of(block)}
    wanted = [path for path in sorted(paths) if path.endswith(('"]', ".value", "eval_time"))]
    repeats = span and span.holds(span_of(scene, [c for c in curves if c.data_path in wanted]))
    times = clip_frames(scene, source, np.array(frames)).tolist() if repeats else frames
    for path, track in _sampled(scene, block, wanted, times).items():
        if np.ptp(track):
            curve = key_driver(twin, path, -1, key_times(scene, frames), track)
            _read(curve, rig, f'["{LAG}"]', "frame - value")


def _sampled(
    scene: Scene, block: Animated, paths: list[str], frames: Sequence[int]
) -> dict[str, Array]:
    """The track of each of `paths` that is a number.

    An empty reads them, so no mesh is evaluated.
    """
    probe, names = bpy.data.objects.new(".Sinew", None), {}
    try:
        for number, path in enumerate(paths):
            with suppress(ValueError):  # keys of something that is gone
                if isinstance(block.path_resolve(path), float):
                    probe[str(number)], names[path] = 0.0, f'["{number}"]'
                    _read(key_driver(probe, names[path], -1), block, path, "value")
        recording = Recording(frames if names else (), [], more={probe: names.values()})
        finish(recording.record(scene))
        return {path: recording.track(probe, name) for path, name in names.items()}
    finally:
        bpy.data.objects.remove(probe)


def _read(curve: FCurve, block: ID, path: str, expression: str) -> None:
    """Have the driver read `path` as `value`.

    Blender works out such an `expression` without Python.
    """
    assert curve.driver
    variable = curve.driver.variables.new()
    variable.name, target = "value", variable.targets[0]
    target.id_type, target.id, target.data_path = block.id_type, block, path
    curve.driver.expression = expression
