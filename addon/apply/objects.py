"""Keys on an object's own location, rotation and scale: a prop's, or a travelling armature's."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
from bpy.types import FCurve, Object, Scene
from mathutils import Matrix

from ..progress import finish
from ..ragdoll.maths.rotation import Array
from ..scene.curves import key_driver
from ..scene.evaluate.private_scene import evaluate, scene_for
from ..scene.evaluate.recording import Recording
from ..scene.timing import key_times
from ..scene.typed import animation_of, drivers_of
from .nudging import rotation_path
from .solving import Options, Solution
from .thinning import needed_rows, shared_rows
from .tracks import Track, continuous

_SAME = 1e-4  # of a matrix's entries


def solve_prop(
    scene: Scene, prop: Object, rig: Object, frames: range, options: Options
) -> Solution:
    """The tolerance and the errors are in scene units. What else would move it is keyed off."""
    simulated = Recording(frames, [rig])
    finish(simulated.record(scene))
    tracks = _tracks(scene, prop, simulated.matrices[rig], frames, rig.dimensions.length, options)
    ends = np.isin(frames, (frames[0], frames[-1]))
    allowed = np.full(len(frames), options.tolerance / 2)
    rows = [needed_rows(track, allowed, ends) for track in tracks]
    if options.shared_frames:
        rows = [shared_rows(tracks, options.tolerance / 2, ends)] * len(tracks)
    errors = sum(map(_error, tracks, rows), np.zeros(len(frames)))
    return with_movers_off(prop, Solution(tracks, rows, errors[:, None]), len(frames))


def travel_tracks(
    scene: Scene, armature: Object, simulated: Recording, frames: range, options: Options
) -> list[Track]:
    """For the object of `armature`, if the result has that elsewhere. Levers are in its units."""
    names = ("location", rotation_path(armature), "scale")
    if any(curve.data_path in names for curve in drivers_of(armature)):
        return []  # keys lose to drivers
    animated, (places,) = Recording(frames, [armature]), simulated.matrices.values()
    finish(animated.record(scene))
    wanted = animated.matrices[armature].copy()
    wanted[np.isin(frames, simulated.frames)] = places
    if np.allclose(wanted, animated.matrices[armature], atol=_SAME):
        return []
    unit = armature.matrix_world.median_scale
    tracks = _tracks(scene, armature, wanted, frames, armature.dimensions.length, options, unit)
    return [
        t for t in tracks if t.path != "scale" or np.abs(t.values / t.original - 1).max() > _SAME
    ]


@contextmanager
def playing(scene: Scene, obj: Object, tracks: list[Track], frames: range) -> Iterator[None]:
    """For the while, the object moves by `tracks`. Drivers do that, whatever its NLA holds."""
    with _movers_off(obj) if tracks else ExitStack() as undo:
        for track in tracks:
            undo.callback(setattr, obj, track.path, getattr(obj, track.path)[:])
            for index, values in enumerate(track.values.T):
                curve: FCurve = key_driver(obj, track.path, index, key_times(scene, frames), values)
                undo.callback(animation_of(obj).drivers.remove, curve)
        yield


def with_movers_off(obj: Object, solution: Solution, count: int) -> Solution:
    """With keys that switch off its constraints and its rigid body, for so many frames."""
    switches = {each.path_from_id("influence"): 0.0 for each in obj.constraints}
    switches |= {"rigid_body.kinematic": 1.0} if obj.rigid_body else {}
    tracks = [
        Track(path, obj.name, np.full((count, 1), value), np.array([obj.path_resolve(path)]), 0.0)
        for path, value in switches.items()
    ]
    rows = [np.isin(range(count), (0, count - 1))] * len(tracks)
    return Solution(solution.tracks + tracks, solution.rows + rows, solution.errors)


def _tracks(
    scene: Scene,
    obj: Object,
    wanted: Array,
    frames: range,
    reach: float,
    options: Options,
    unit: float = 1.0,
) -> list[Track]:
    """Those that give it the world matrices `wanted`. Levers are in `unit`s of the scene's."""
    names = ("location", rotation_path(obj), "scale")
    own = {name: np.array(getattr(obj, name)) for name in names}
    values: dict[str, list[tuple[float, ...]]] = {name: [] for name in names}
    with _movers_off(obj) as undo:
        for name in names:
            undo.callback(setattr, obj, name, own[name])
        stage = undo.enter_context(scene_for(scene, [obj]))
        for frame, world in zip(frames, wanted.tolist(), strict=True):
            now = obj.evaluated_get(evaluate(stage, frame))
            obj.matrix_basis = now.matrix_basis @ now.matrix_world.inverted_safe() @ Matrix(world)
            for name in names:
                values[name].append(getattr(obj, name)[:])
    gain = obj.parent.matrix_world.median_scale if obj.parent else 1.0
    return [
        Track(
            name,
            obj.name,
            continuous(np.array(values[name]), name, obj.rotation_mode),
            own[name],
            lever / unit,
            options.shared_frames,
        )
        for name, lever in zip(names, (gain, 2 * reach, reach), strict=True)
    ]


@contextmanager
def _movers_off(obj: Object) -> Iterator[ExitStack]:
    """It is left to its own keys and its parent."""
    switches = [(each, "mute") for each in obj.constraints]
    with ExitStack() as undo:
        for holder, name in (*switches, *([(obj.rigid_body, "kinematic")] * bool(obj.rigid_body))):
            undo.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, True)
        yield undo


def _error(track: Track, keyed: Array) -> Array:
    return np.asarray(np.linalg.norm(track.between(keyed) - track.values, axis=1) * track.lever)
