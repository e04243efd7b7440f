"""Makes a Skeleton of a recorded armature or prop, and refuses poses that cannot be simulated."""

from collections.abc import Generator
from dataclasses import replace

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...errors import SinewError
from ...progress import finish
from ...ragdoll.fitting.flesh import flesh_out
from ...ragdoll.fitting.skeleton import Skeleton, Skin, usual_rows
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ..evaluate.recording import Recording
from ..resampling import skin_of


def read_skeleton(scene: Scene, source: Object, recording: Recording) -> Skeleton:
    """The skeleton of `source` in scene units. A prop is a skeleton of one bone without a name."""
    return finish(skeleton_steps(scene, source, recording))


def skeleton_steps(
    scene: Scene, source: Object, recording: Recording
) -> Generator[float, None, Skeleton]:
    placement = recording.matrices[source]
    require_usable(placement[:, None], recording, [f'"{source.name}"'])
    if not source.pose:
        skin = yield from _skin_on(scene, source, recording, usual_rows(placement[:, None]))
        if skin is None:
            raise SinewError(
                f'The prop "{source.name}" has no faces. Untick Prop, or give it a mesh'
            )
        return Skeleton(
            source.name, ("",), np.array([-1]), placement[:1], placement[:, None], skin, {}
        )

    bones = [bone.bone for bone in source.pose.bones]
    names = tuple(bone.name for bone in bones)
    index = {name: row for row, name in enumerate(names)}
    parents = np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones])
    matrices = placement[:, None] @ recording.poses[source]
    yield 0.0
    # Riggers scale helper bones to nothing to hide them; those need only stay finite.
    at_rest = np.array([bone.matrix_local for bone in bones])
    frames, helpers = np.nonzero(~is_usable(matrices))
    given = matrices[frames, helpers]
    matrices[frames, helpers] = placement[frames] @ at_rest[helpers]
    usual = usual_rows(matrices)
    yield 0.0
    rest = placement[usual[0]] @ at_rest
    skin = yield from _skin_on(scene, source, recording, usual)
    deforms = np.array([bone.use_deform for bone in bones])
    matters = skin.weights.totals(skin.areas) > 0 if skin else deforms.copy()
    matters |= np.array([settings.of(bone).is_body for bone in source.pose.bones])
    for entry in np.flatnonzero(matters[helpers])[:1]:
        label = f'The bone "{names[helpers[entry]]}" of "{source.name}"'
        _refuse(label, given[entry], recording.frames[frames[entry]])
    lengths = np.array([bone.length for bone in bones])
    skin = skin or flesh_out(matrices, usual, rest, parents, lengths, deforms)
    if not np.isfinite(skin.points).all():
        raise SinewError(
            f'A mesh of "{source.name}" has vertices that are not numbers. Mend the mesh'
        )
    handles = {
        index[handle.name]: row
        for row, bone in enumerate(bones)
        for handle in (bone.bbone_custom_handle_end, bone.bbone_custom_handle_start)
        if handle and bone.bbone_segments > 1 and matters[row]
    }
    axes = rot.to_matrix(Pose.of(placement[usual[0]]).rotation).T
    return Skeleton(source.name, names, parents, rest, matrices, skin, handles, axes)


def require_usable(matrices: Array, recording: Recording, labels: list[str]) -> None:
    """Refuse `matrices` (frames, things, 4, 4) that are NaN or scaled to zero.

    `labels` name the things.
    """
    for row, thing in np.argwhere(~is_usable(matrices))[:1]:
        _refuse(labels[thing], matrices[row, thing], recording.frames[row])


def _skin_on(
    scene: Scene, source: Object, recording: Recording, rows: Array
) -> Generator[float, None, Skin | None]:
    skin = yield from skin_of(scene, source, recording, [recording.frames[row] for row in rows])
    return skin and replace(skin, frames=rows[skin.frames])


def _refuse(label: str, matrix: Array, frame: int) -> None:
    if np.isfinite(matrix).all():
        raise SinewError(f"{label} is scaled to zero at frame {frame}. Use a scale like 0.001")
    raise SinewError(
        f"{label} has a transform that is not a number (NaN) at frame {frame}."
        " Mend its keys, drivers and constraints"
    )


def is_usable(matrices: Array) -> Array:
    with np.errstate(all="ignore"):
        x, y, z, place = (matrices[..., :3, axis] for axis in range(4))
        volume = np.abs(rot.dot(rot.cross(x, y), z))
        longest = np.maximum(np.maximum(rot.length(x), rot.length(y)), rot.length(z))
        return np.asarray((volume > 1e-9 * longest**3) & np.isfinite(rot.length(place)))
