"""Apply for a prop: its result, as keys on its own location and rotation."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..ragdoll.maths.rotation import Array
from ..scene.evaluate.private_scene import backstage, evaluate
from .nudging import rotation_path
from .solving import Options, Solution
from .thinning import needed_rows, shared_rows
from .tracks import Track, continuous


def solve_prop(scene: Scene, prop: Any, rig: Object, frames: range, options: Options) -> Solution:
    """The tolerance and the errors are in scene units. What else would move it is keyed off."""
    names = ("location", rotation_path(prop), "scale")
    own = {name: np.array(getattr(prop, name)) for name in names}
    values: dict[str, list[Any]] = {name: [] for name in names}
    with ExitStack() as undo:
        for holder, name in _other_movers(prop):
            undo.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, True)
        for name in names:
            undo.callback(setattr, prop, name, own[name])
        stage = undo.enter_context(backstage(scene, [prop, rig]))
        for frame in frames:
            graph = evaluate(stage, frame)
            now, wanted = prop.evaluated_get(graph), rig.evaluated_get(graph).matrix_world
            prop.matrix_basis = now.matrix_basis @ now.matrix_world.inverted_safe() @ wanted
            for name in names:
                values[name].append(getattr(prop, name)[:])
    reach = rig.dimensions.length
    gain = prop.parent.matrix_world.median_scale if prop.parent else 1.0
    tracks = [
        Track(
            name,
            prop.name,
            continuous(np.array(values[name]), name, prop.rotation_mode),
            own[name],
            lever,
            options.shared_frames,
        )
        for name, lever in zip(names, (gain, 2 * reach, reach), strict=True)
    ]
    allowed = np.full(len(frames), options.tolerance / 2)
    rows = [needed_rows(track, allowed) for track in tracks]
    if options.shared_frames:
        rows = [shared_rows(tracks, options.tolerance / 2)] * len(tracks)
    errors = sum(map(_error, tracks, rows), np.zeros(len(frames)))
    switches = {each.path_from_id("influence"): 0.0 for each in prop.constraints}
    for path, value in (
        switches | ({"rigid_body.kinematic": 1.0} if prop.rigid_body else {})
    ).items():
        was = np.array([prop.path_resolve(path)])
        tracks.append(Track(path, prop.name, np.full((len(frames), 1), value), was, 0.0))
        rows.append(np.isin(frames, (frames[0], frames[-1])))
    return Solution(tracks, rows, errors[:, None])


def _other_movers(prop: Any) -> Iterator[tuple[Any, str]]:
    """The switches that leave it to its own keys and its parent."""
    yield from ((constraint, "mute") for constraint in prop.constraints)
    if prop.rigid_body:
        yield prop.rigid_body, "kinematic"


def _error(track: Track, keyed: Array) -> Array:
    return np.asarray(np.linalg.norm(track.between(keyed) - track.values, axis=1) * track.lever)
