"""Turns world matrices into the keys of a physics rig."""

from collections.abc import Generator, Sequence
from typing import Literal

import numpy as np
from bpy.types import Bone, Object, PoseBone
from mathutils import Matrix
from numpy.typing import ArrayLike

from ... import settings
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import compose, decompose, orthonormal
from ...ragdoll.maths.rotation import Array
from ..curves import fill_curves, writable_curves, write_keys
from ..typed import bones_of

_Inherit = Literal["FULL", "FIX_SHEAR", "ALIGNED", "AVERAGE", "NONE", "NONE_LEGACY"]
_NOISE = 3e-6  # Blender evaluates in single precision
_SQUARE = 1e-4
_AT_ONCE = 8000  # bones times frames
_CURVES_AT_ONCE = 8
_FLIP = np.radians(90)
AT_REST = {"location": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "scale": (1, 1, 1)}


def batches(bones: int, frames: int) -> list[slice]:
    """Slices of the bones, each few enough for a short step."""
    count = max(_AT_ONCE // frames, 1)
    return [slice(start, start + count) for start in range(0, bones, count)]


def key_object(obj: Object, times: ArrayLike, matrices: Array) -> Array:
    """Key `obj`, which has no parent. Returns the matrices that the keys give."""
    pose, scale = decompose(matrices)
    obj.rotation_mode = "QUATERNION"
    tracks = pose.position, rot.without_flips(pose.rotation), scale
    for name, track in zip(AT_REST, tracks, strict=True):
        setattr(obj, name, track[0])
        write_keys(obj, name, times, track, group="Object Transforms")
    return compose(pose, scale)


def key_bones(
    rig: Object, names: Sequence[str], times: Array, matrices: Array, size: float
) -> Generator[float, None, None]:
    """Key the bones `names` of `rig` to `matrices` (frames, bones, 4, 4) in its own space.

    `size` is the character's, in that space. A channel that stays at rest gets no keys.
    """
    bones, rows_of = [bones_of(rig)[name] for name in names], {n: r for r, n in enumerate(names)}
    above = np.array([rows_of[bone.parent.name] if bone.parent else -1 for bone in bones])
    rest = np.array([bone.bone.matrix_local for bone in bones], float)
    is_root = above < 0
    offsets = np.where(is_root[:, None, None], rest, np.linalg.inv(rest[above]) @ rest)
    parts = []
    for rows in batches(len(bones), len(times)):
        yield 0.0
        parents = matrices[:, above[rows]]
        parents[:, is_root[rows]] = np.eye(4)
        pose, scale = decompose(_bases(rig, bones[rows], matrices[:, rows], parents, offsets[rows]))
        parts.append((pose.position, rot.without_flips(pose.rotation), scale))
    channels = [np.concatenate(tracks, axis=1) for tracks in zip(*parts, strict=True)]
    # Where several bones flip at once, in-betweens would swing their children anywhere.
    flips = (rot.dot(channels[1][:-1], channels[1][1:]) < np.cos(_FLIP / 2)).sum(1) > 1
    modes = (
        np.where(np.append(flips, False), "CONSTANT", "LINEAR").tolist()
        if flips.any()
        else "LINEAR"
    )
    keyed, columns = [], [np.empty((0, len(times)))]
    for name, tracks, noise in zip(AT_REST, channels, (_NOISE * size, _NOISE, _NOISE), strict=True):
        yield 0.5
        is_still = np.ptp(tracks, axis=0) < noise
        tracks = np.where(is_still, tracks[0], tracks)
        is_posed = (np.abs(tracks[0] - AT_REST[name]) > noise) | ~is_still
        for row in np.flatnonzero(is_posed.any(1)).tolist():
            keyed.append((bones[row].path_from_id(name), tracks.shape[2], bones[row].name))
            columns.append(tracks[:, row].T)
    yield 0.5
    curves = writable_curves(rig, keyed)  # in one step: Blender rebuilds its graphs after a new one
    for done, _ in enumerate(fill_curves(curves, times, np.concatenate(columns), modes)):
        if not done % _CURVES_AT_ONCE:
            yield 0.5


def _bases(
    rig: Object, bones: list[PoseBone], matrices: Array, parents: Array, offsets: Array
) -> Array:
    """What the keys of `bones` must add to their `offsets` from their `parents`."""
    inherited = settings.of(rig).source.data.bones
    bases = _inverse(parents @ offsets) @ matrices
    # Keys cannot shear. Under a stretched parent, another way to inherit scale may need none.
    for row in np.flatnonzero(_shear(bases) > _SQUARE).tolist():
        bone, spaces = bones[row].bone, (matrices[:, row], parents[:, row])
        options: dict[_Inherit, Array] = {"FULL": bases[:, row]}
        options["NONE"] = _unscaled(*spaces, offsets[row], bases[:, row])
        own = inherited[bone.name].inherit_scale
        if own not in options and _shear(options["NONE"]) > _SQUARE:
            options[own] = _as_blender_does(bone, own, *spaces)
        bone.inherit_scale = min(options, key=lambda mode: float(_shear(options[mode])))
        bases[:, row] = options[bone.inherit_scale]
    return bases


def _unscaled(matrices: Array, parents: Array, offset: Array, bases: Array) -> Array:
    """`bases` for a bone that inherits no scale. Its location is the same either way."""
    bases = bases.copy()
    axes = orthonormal(parents[:, :3, :3]) @ offset[:3, :3]
    bases[:, :3, :3] = axes.swapaxes(1, 2) @ matrices[:, :3, :3]
    return bases


def _as_blender_does(bone: Bone, mode: _Inherit, matrices: Array, parents: Array) -> Array:
    bone.inherit_scale, parent_rest = mode, bone.parent.matrix_local if bone.parent else Matrix()
    return np.array(
        [
            bone.convert_local_to_pose(
                Matrix(matrix),
                bone.matrix_local,
                parent_matrix=Matrix(parent),
                parent_matrix_local=parent_rest,
                invert=True,
            )
            for matrix, parent in zip(matrices.tolist(), parents.tolist(), strict=True)
        ]
    )


def _inverse(matrices: Array) -> Array:
    """The inverses of affine `matrices`. This is several times quicker than numpy's routine."""
    (x, y, z, place), inverse = _columns(matrices), np.zeros_like(matrices)
    rows = np.array([np.cross(a, b, axis=0) for a, b in ((y, z), (z, x), (x, y))])
    rows /= (rows[0] * x).sum(0)
    inverse[..., :3, :3], inverse[..., 3, 3] = np.moveaxis(rows, (0, 1), (-2, -1)), 1
    inverse[..., :3, 3] = np.moveaxis(-(rows * place).sum(1), 0, -1)
    return inverse


def _shear(matrices: Array) -> Array:
    """(bones,): how far from square the axes get."""
    axes = _columns(matrices)[:3]
    x, y, z = axes / np.sqrt(np.maximum((axes * axes).sum(1, keepdims=True), 1e-300))
    return np.asarray(np.abs([(x * y).sum(0), (y * z).sum(0), (z * x).sum(0)]).max((0, 1)))


def _columns(matrices: Array) -> Array:
    """(4, 3, ...): the columns of `matrices`. numpy is far quicker with the short axes first."""
    return np.moveaxis(matrices[..., :3, :], (-1, -2), (0, 1)).copy()
