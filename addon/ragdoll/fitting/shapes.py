"""Collision shapes and masses, fitted to the skin."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Shape
from .anatomy import Tree
from .skeleton import Skeleton, sphere_points, top_down

_DENSITY = 900.0
_RIDER_TRAVEL = 0.005  # of the character's size: skin that moves more on its body gets a shape
_SHARED_WEIGHT = 0.35  # skin this much on two bodies is in both shapes, which then overlap
_BEND, _STRAY = 0.5, 0.004  # at a joint bent so many radians, skin may leave its shape by sizes
_BALL = sphere_points(50)
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
# Each kind's volume as a share of its box, and its inertia as a share of the box's at equal mass.
_SOLIDS = {"BOX": (1.0, 1.0), "HULL": (0.6, 0.75), "CAPSULE": (0.7, 0.8), "SPHERE": (0.524, 0.6)}


def fit_shapes(
    skeleton: Skeleton, tree: Tree, frames: Pose, kinds: list[str], scales: list[float]
) -> tuple[Shape, ...]:
    """One shape a body, in their order, then the riders. `frames` are the bodies on their bones."""
    skin = skeleton.skin
    parts, riders = _parts(skeleton, tree, kinds)
    bones = [*tree.bones, *riders]
    weights = skin.weights.merged(parts, len(bones))
    strongest = weights.strongest()
    shapes = []
    for part, bone in enumerate(bones):
        body = int(tree.owners[bone])
        moved, shares = weights.of_bone(part)
        belongs = (shares >= _SHARED_WEIGHT) | (strongest[moved] == part)
        points = skeleton.local_skin(bone, moved[belongs])
        if part < len(tree.bones) and kinds[body] == "HULL":
            holders = tree.owners[np.take(bones, strongest[moved[~belongs]])]
            pulled = _pulled(skeleton, tree, body, moved[~belongs], shares[~belongs], holders)
            points = np.concatenate([points, pulled])
        if len(points) < 4:
            points = _BALL * 0.02 * skeleton.size
        shape = _fit(body, kinds[body], points, scales[body], 0.002 * skeleton.size)
        pose = shape.pose
        if part >= len(tree.bones):
            pose = skeleton.poses[:, tree.bones[body]].inverse() @ skeleton.poses[:, bone] @ pose
        shapes.append(replace(shape, pose=frames[body].inverse() @ pose))
    return tuple(shapes)


def weigh(
    shapes: tuple[Shape, ...], parents: Array, given: Array, total: float
) -> tuple[Array, Array, Array]:
    """Masses, centres and inertias. A `given` mass or a `total` of 0 follows from the volumes."""
    own = shapes[: len(parents)]
    masses = np.array([_DENSITY * _SOLIDS[s.kind][0] * 8 * s.size.prod() for s in own])
    natural = masses.sum()
    # A light body between heavy ones, like a neck, whips about: let mass fall toward the ends.
    for body in range(len(parents) - 1, 0, -1):
        masses[parents[body]] = max(masses[parents[body]], masses[body])
    masses *= natural / masses.sum()
    free = given <= 0
    if total > given.sum() and free.any():
        masses *= (total - given.sum()) / masses[free].sum()
    masses = np.where(free, masses, given)
    axes = rot.to_matrix(np.array([shape.pose.rotation for shape in own]))
    squares = np.array([_SOLIDS[shape.kind][1] * shape.size**2 for shape in own])
    moments = masses[:, None] * (squares.sum(1, keepdims=True) - squares) / 3
    inertias = axes * moments[:, None] @ axes.swapaxes(1, 2)
    return masses, np.array([shape.pose.position for shape in own]), inertias


def _pulled(
    skeleton: Skeleton, tree: Tree, body: int, points: Array, weights: Array, holders: Array
) -> Array:
    """More points for the hull of `body`, toward skin that it pulls but its `holders` hold.

    Such skin lies between where each of the two bodies would have it, so far from their joint it
    swings out of the holder's shape. If both places are clear of a wall, then so is the skin.
    """
    is_child = tree.parents[holders] == body
    is_next = is_child | (holders == tree.parents[body])
    pose, bone = skeleton.samples(1)[0], tree.bones[body]
    heads = pose.position[np.where(is_child, tree.bones[holders], bone)[is_next]]
    joints = pose[bone].inverse().apply(heads)
    arms = skeleton.local_skin(bone, points[is_next]) - joints
    strays = weights[is_next] * rot.length(arms) * _BEND / (_STRAY * skeleton.size)
    is_far = strays > 1
    return np.asarray(joints[is_far] + arms[is_far] * (1 - 1 / strays[is_far, None]))


def _parts(skeleton: Skeleton, tree: Tree, kinds: list[str]) -> tuple[Array, list[int]]:
    """The shape that holds each bone's skin, and the bones that get a shape but no body."""
    parts, bones = tree.owners.copy(), tree.bones.tolist()
    poses = skeleton.samples(40)
    strongest = skeleton.skin.weights.strongest()
    counts = np.bincount(strongest, minlength=len(parts))
    for bone in top_down(tree.links):
        owner, link = tree.owners[bone], tree.links[bone]
        if owner < 0 or bone in bones or kinds[owner] != "HULL":
            continue
        if link >= 0 and tree.owners[link] == owner:
            parts[bone] = parts[link]
        if counts[bone] >= 6:
            points = skeleton.local_skin(bone, np.flatnonzero(strongest == bone))
            extremes = points[np.concatenate([points.argmin(0), points.argmax(0)])]
            moved = (poses[:, bones[parts[bone]]].inverse() @ poses[:, bone])[:, None].apply(
                extremes
            )
            if rot.length(moved - moved.mean(0)).max() > _RIDER_TRAVEL * skeleton.size:
                parts[bone] = len(bones)
                bones.append(bone)
    return parts, bones[len(tree.bones) :]


def _fit(body: int, kind: str, points: Array, scale: float, thinnest: float) -> Shape:
    axes, low, high = _snug_box(points)
    local, centre, size = points @ axes, (high + low) / 2, (high - low) / 2
    local, is_flat, size = local - centre, size.min() < thinnest, np.maximum(size, thinnest)
    if kind == "HULL":
        outline = local[_outermost(local / size, float(np.median(size) / thinnest))]
        if is_flat or len(outline) < 4:
            bulge = np.concatenate([np.eye(3), -np.eye(3)]) * thinnest
            outline = (outline[:, None] + bulge).reshape(-1, 3)
    elif kind == "BOX":
        outline = CORNERS * size
    elif kind == "SPHERE":
        size = np.full(3, (size.max() + size.mean()) / 2)
        outline = _BALL * size
    else:
        radius = min(size[:2].mean(), size[2] * 0.999)
        size = np.array([radius, radius, size[2]])
        outline = _BALL * radius + np.sign(_BALL) * [0, 0, size[2] - radius]
    pose = Pose(axes @ centre, rot.from_matrix(axes))
    return Shape(body, kind, pose, size * scale, outline * scale)


def _outermost(points: Array, girth: float) -> Array:
    """The rows of `points` that stick out, looked for more finely the greater the `girth`."""
    directions = sphere_points(int(np.clip(girth**2 / 8, 80, 2000)) // 40 * 40).astype(np.float32)
    return np.unique((directions @ points.T.astype(np.float32)).argmax(1))


def _snug_box(points: Array) -> tuple[Array, Array, Array]:
    """Axes, longest along Z, and the box's corners in them: the bone's, or the principal ones."""
    centred = points - np.ones(len(points)) @ points / len(points)
    candidates = np.stack([np.eye(3), np.linalg.eigh(centred.T @ centred)[1].T])
    along = candidates @ points.T
    lows, highs = along.min(2), along.max(2)
    best = (highs - lows).prod(1).argmin()
    order = (highs - lows)[best].argsort(kind="stable")
    axes, ends = candidates[best, order].T, np.stack([lows[best, order], highs[best, order]])
    flip = np.array([np.sign(np.linalg.det(axes)), 1, 1])
    return axes * flip, *np.sort(ends * flip, axis=0)
