"""Collision shapes and masses, fitted to the skin."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Shape
from .skeleton import Skeleton, sphere_points, top_down
from .soles import bare_sole, flattened
from .tree import Tree

_RIDER_TRAVEL = 0.005  # of the character's size: skin that moves more on its body gets a shape
_SHARED_WEIGHT = 0.35  # skin this much on two bodies is in both shapes, which then overlap
_BEND, _STRAY = 0.5, 0.004  # at a joint bent so many radians, skin may leave its shape by sizes
_BALL = sphere_points(50)
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)


def fit_shapes(
    skeleton: Skeleton, tree: Tree, frames: Pose, kinds: list[str], scales: list[float]
) -> tuple[tuple[Shape, ...], list[Array]]:
    """One shape a body, in their order, then the riders. `frames` are the bodies on their bones.

    With them comes each body's outline in the rest pose: its riders too, but not what it holds.
    """
    skin, rest, layout = skeleton.skin, Pose.of(skeleton.rest), tree.layout
    soles = {
        body: bare_sole(skeleton, tree.links, leg, layout.axes)
        for leg in layout.legs
        if not skin.is_real and leg.end is not None and leg.end in tree.bones
        for body in tree.below(tree.owners[leg.end])
    }
    parts, riders = _parts(skeleton, tree, kinds)
    bones = [*tree.bones, *riders]
    weights = skin.weights.merged(parts, len(bones))
    strongest = weights.strongest()
    shapes, outlines = [], [np.empty((0, 3))] * len(tree.bones)
    for part, bone in enumerate(bones):
        body = int(tree.owners[bone])
        moved, shares = weights.of_bone(part)
        belongs = (shares >= _SHARED_WEIGHT) | (strongest[moved] == part)
        points = skeleton.local_skin(bone, moved[belongs])
        if part < len(tree.bones) and kinds[body] == "HULL":
            holders = tree.owners[np.take(bones, strongest[moved[~belongs]])]
            pulled = _pulled(skeleton, tree, body, moved[~belongs], shares[~belongs], holders)
            points = np.concatenate([points, pulled])
        if len(points) < 4:  # it moves no skin: from its joint to the next ones
            joints = skeleton.samples(1)[0]
            ends = (
                joints[bone]
                .inverse()
                .apply(joints.position[[bone, *tree.bones[tree.parents == part]]])
            )
            points = (ends[:, None] + _BALL * 0.02 * skeleton.size).reshape(-1, 3)
        if body in soles:
            sole = skeleton.on_bone(bone, soles[body])
            is_foot = part == body and tree.parents[body] not in soles
            points = np.concatenate([flattened(points, sole), sole[: 4 * is_foot]])
        shape = _fit(body, kinds[body], points, scales[body], 0.002 * skeleton.size)
        pose = shape.pose
        if bone not in layout.held or part == body:
            on_body = frames[body].inverse() @ rest[tree.bones[body]].inverse() @ rest[bone] @ pose
            outlines[body] = np.concatenate([outlines[body], on_body.apply(shape.points)])
        if part >= len(tree.bones):
            pose = skeleton.poses[:, tree.bones[body]].inverse() @ skeleton.poses[:, bone] @ pose
        shapes.append(replace(shape, pose=frames[body].inverse() @ pose))
    return tuple(shapes), outlines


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
            is_held = bone in tree.layout.held and link not in tree.layout.held
            if is_held or rot.length(moved - moved.mean(0)).max() > _RIDER_TRAVEL * skeleton.size:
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
