"""Collision shapes, fitted to the skin."""

from collections.abc import Iterator

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Shape
from .skeleton import Skeleton, sphere_points, top_down
from .soles import bare_sole, flattened
from .tree import Tree

_RIDER_TRAVEL = 0.005  # of the character's size: skin that moves more on its body gets a shape
_FEWEST_POINTS = 6  # of skin, for a bone to get a shape without a body
_SHARED_WEIGHT = 0.35  # skin this much on two bodies is in both shapes, which then overlap
_BEND, _STRAY = 0.5, 0.004  # at a bend of so many radians, skin may stick out by so many sizes
_BALL = sphere_points(50)
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def fit_shapes(
    skeleton: Skeleton, tree: Tree, frames: Pose, kinds: list[str], scales: list[float]
) -> tuple[tuple[Shape, ...], list[Array]]:
    """One shape a body, in their order, then the riders. `frames` are the bodies on their bones.

    With them comes each body's outline in the rest pose: its riders too, but not what it holds.
    """
    parts, bones = _parts(skeleton, tree, kinds)
    owners, count, thinnest = tree.owners[bones], len(tree.bones), 0.002 * skeleton.size
    clouds = _clouds(skeleton, tree, parts, bones, kinds)
    fits = [_fit(kinds[body], cloud, thinnest) for body, cloud in zip(owners, clouds, strict=True)]
    axes, centres, sizes, points = zip(*fits, strict=True)
    on_bones = Pose(np.array(centres), rot.from_matrix(np.array(axes)))

    def on_bodies(matrices: Array, rows: slice) -> Pose:
        bodies = Pose.of(matrices[..., tree.bones[owners[rows]], :, :]) @ frames[owners[rows]]
        return bodies.inverse() @ Pose.of(matrices[..., bones[rows], :, :]) @ on_bones[rows]

    at_rest = on_bodies(skeleton.rest, slice(None))
    riding = on_bodies(skeleton.matrices, slice(count, None))
    shapes, outlines = [], [np.empty((0, 3))] * count
    for part, body in enumerate(owners.tolist()):
        pose, scale = at_rest[part] if part < count else riding[:, part - count], scales[body]
        shapes.append(Shape(body, kinds[body], pose, sizes[part] * scale, points[part] * scale))
        if part < count or bones[part] not in tree.layout.held:
            outline = at_rest[part].apply(shapes[-1].points)
            outlines[body] = np.concatenate([outlines[body], outline])
    return tuple(shapes), outlines


def _clouds(
    skeleton: Skeleton, tree: Tree, parts: Array, bones: Array, kinds: list[str]
) -> Iterator[Array]:
    """For each shape, the points on its bone that it is to hold."""
    weights = skeleton.skin.weights.merged(parts, len(bones))
    soles: dict[int, Array] = {}
    for leg in () if skeleton.skin.is_real else tree.layout.legs:
        if leg.end is not None and leg.end in tree.bones:
            soles |= dict.fromkeys(tree.below(tree.owners[leg.end]), bare_sole(skeleton, tree, leg))
    for part, bone in enumerate(bones.tolist()):
        moved, shares = weights.of_bone(part)
        skin, holders = skeleton.local_skin(bone, moved), weights.strongest[moved]
        belongs = (shares >= _SHARED_WEIGHT) | (holders == part)
        points = skin[belongs]
        if part < len(tree.bones) and kinds[part] == "HULL" and not belongs.all():
            others = skin[~belongs], shares[~belongs], tree.owners[bones[holders[~belongs]]]
            points = np.concatenate([points, _pulled(skeleton, tree, part, *others)])
        if len(points) < 4:  # it moves no skin: from its joint to the next ones
            ends = skeleton.on_bone(bone, skeleton.heads[[bone, *tree.bones[tree.parents == part]]])
            points = (ends[:, None] + _BALL * 0.02 * skeleton.size).reshape(-1, 3)
        if (body := tree.owners[bone]) in soles:
            move = skeleton.from_rest[bone]
            sole = skeleton.on_bone(bone, soles[body] @ move[:3, :3].T + move[:3, 3])
            is_foot = part == body and tree.parents[body] not in soles
            points = np.concatenate([flattened(points, sole), sole[: 4 * is_foot]])
        yield points


def _pulled(
    skeleton: Skeleton, tree: Tree, body: int, points: Array, weights: Array, holders: Array
) -> Array:
    """More points for the hull of `body`, toward the `points` that it pulls but `holders` hold.

    Such skin lies between where each of the two bodies would have it, so far from their joint it
    swings out of the holder's shape. If both places are clear of a wall, then so is the skin.
    """
    is_child = tree.parents[holders] == body
    is_next = is_child | (holders == tree.parents[body])
    joints = skeleton.on_bone(tree.bones[body], skeleton.heads[tree.bones])
    joints = joints[np.where(is_child, holders, body)[is_next]]
    arms = points[is_next] - joints
    strays = weights[is_next] * rot.length(arms) * _BEND / (_STRAY * skeleton.size)
    is_far = strays > 1
    return np.asarray(joints[is_far] + arms[is_far] * (1 - 1 / strays[is_far, None]))


def _parts(skeleton: Skeleton, tree: Tree, kinds: list[str]) -> tuple[Array, Array]:
    """The shape that holds each bone's skin, and each shape's bone: the bodies, then the riders."""
    parts, bones = tree.owners.copy(), tree.bones.tolist()
    strongest = skeleton.skin.weights.strongest
    counts = np.bincount(strongest, minlength=len(parts))
    looked = np.union1d(np.flatnonzero(counts >= _FEWEST_POINTS), bones).tolist()
    poses = dict(zip(looked, skeleton.samples(40, looked).matrix().swapaxes(0, 1), strict=True))
    for bone in top_down(tree.links):
        owner, link = tree.owners[bone], tree.links[bone]
        if owner < 0 or bone in bones or kinds[owner] != "HULL":
            continue
        if link >= 0 and tree.owners[link] == owner:
            parts[bone] = parts[link]
        if bone in poses:
            points = skeleton.local_skin(bone, np.flatnonzero(strongest == bone))
            extremes = points[np.concatenate([points.argmin(0), points.argmax(0)])]
            own, under = poses[bone][:, :3], poses[bones[parts[bone]]][:, :3]
            shifts = (own[..., 3] - under[..., 3])[:, None]
            moved = (extremes @ own[..., :3].swapaxes(1, 2) + shifts) @ under[..., :3]
            is_held = bone in tree.layout.held and link not in tree.layout.held
            if is_held or rot.length(moved - moved.mean(0)).max() > _RIDER_TRAVEL * skeleton.size:
                parts[bone] = len(bones)
                bones.append(bone)
    return parts, np.array(bones)


def _fit(kind: str, points: Array, thinnest: float) -> tuple[Array, Array, Array, Array]:
    """The axes and the centre of a shape around `points`, and in those its size and outline."""
    axes, low, high = _snug_box(points)
    local, centre, size = points @ axes, (high + low) / 2, (high - low) / 2
    local, is_flat, size = local - centre, size[0] < thinnest, np.maximum(size, thinnest)
    if kind == "HULL":
        outline = local[_outermost(local / size, size[1] / thinnest)]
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
    return axes, axes @ centre, size, outline


def _outermost(points: Array, girth: float) -> Array:
    """The rows of `points` that stick out, looked for more finely the greater the `girth`."""
    directions = sphere_points(int(min(max(girth**2 / 8, 80), 2000)) // 40 * 40).astype(np.float32)
    return np.unique((directions @ points.T.astype(np.float32)).argmax(1))


def _snug_box(points: Array) -> tuple[Array, Array, Array]:
    """The bone's or the principal axes, the shortest first, and the box's corners in them."""
    centred = points - np.ones(len(points)) @ points / len(points)
    candidates = np.array([np.eye(3), np.linalg.eigh(centred.T @ centred)[1].T])
    along = candidates @ points.T
    lows, highs = along.min(2), along.max(2)
    best = (highs - lows).prod(1).argmin()
    order = (highs - lows)[best].argsort(kind="stable")
    axes, ends = candidates[best, order].T, np.array([lows[best, order], highs[best, order]])
    flip = np.array([np.sign(np.linalg.det(axes)), 1, 1])
    return axes * flip, *np.sort(ends * flip, axis=0)
