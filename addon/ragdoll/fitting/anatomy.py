"""Which bone hangs on which, and which deserve a body: from joints and skin, never from names."""

from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .skeleton import Skeleton, nearest_above, sum_below, top_down

_OWN_SHARE = 0.005  # of the skin, that a body moves by itself
_LIMB_SHARE = 0.008  # and with all that it carries
_LOOKS = 13  # poses by which a clip is judged


@dataclass(frozen=True)
class Tree:
    """The bodies of a rig, depth first."""

    bones: Array  # (bodies,): each one's bone
    parents: Array  # (bodies,)
    owners: Array  # (bones,): the body that each bone rides on; -1 stays as animated
    links: Array  # (bones,): see `anatomical_parents`


def anatomical_parents(skeleton: Skeleton) -> Array:
    """The skinned bone on which each skinned bone hangs, or -1. They form one tree.

    The bone hierarchy is believed where it holds a bone in place. Control rigs scatter their
    deforming bones, and game rigs parent feet to the root: those join the skin that they sit in.
    """
    skinned = skeleton.shares > 1e-7
    links = np.where(skinned, nearest_above(skeleton.parents, skinned), -1)
    bones = np.flatnonzero(skinned)
    poses = skeleton.samples(_LOOKS)
    wander = _wander(poses, bones, links[bones])
    doubtful = bones[(links[bones] < 0) | (wander > 0.04 * skeleton.size)]
    if len(doubtful) == 1:
        return links
    roots = doubtful[links[doubtful] < 0]
    newest = roots[sum_below(links, skeleton.shares)[roots].argmax()]
    believed = links.copy()
    links[doubtful] = -1
    is_top = np.isin(np.arange(len(links)), doubtful)
    fragment = np.where(is_top, np.arange(len(links)), nearest_above(links, is_top))
    # Prim's spanning tree: the fragment that sits best in what is joined so far comes next.
    least = np.full(len(links), np.inf)
    while len(doubtful := doubtful[doubtful != newest]):
        for carrier in bones[fragment[bones] == newest]:
            costs = _attachment_costs(skeleton, poses, doubtful, carrier)
            costs[believed[doubtful] == carrier] *= 0.3
            is_better = costs < least[doubtful]
            least[doubtful[is_better]], links[doubtful[is_better]] = costs[is_better], carrier
        newest = doubtful[least[doubtful].argmin()]
    return links


def choose_bodies(skeleton: Skeleton, links: Array) -> Array:
    """Whether each bone should have a body."""
    own, total = skeleton.shares.copy(), sum_below(links, skeleton.shares)
    siblings = np.bincount(links + 1)[links + 1]
    is_finger = (siblings > 2) & (total < 0.02) & (total[links] < 0.12)
    major = (total > _LIMB_SHARE) & ~is_finger
    heads = skeleton.samples(1).position[0]
    # Two joints at one point, like a capture's hips, are one joint.
    is_merged = ~major | (rot.length(heads - heads[links]) < 1e-3 * skeleton.size)
    is_merged[_twist_bones(skeleton, links, total > _LIMB_SHARE / 2)] = True
    for bone in reversed(top_down(links)):
        if is_merged[bone] and links[bone] >= 0:
            own[links[bone]] += own[bone]
            own[bone] = 0
    chosen = major & (own > _OWN_SHARE)
    chosen[_common_ancestor(links, chosen if chosen.any() else own == own.max())] = True
    return np.asarray(chosen)


def tree_of(skeleton: Skeleton, is_body: Array) -> Tree:
    return build_tree(skeleton, anatomical_parents(skeleton), is_body)


def build_tree(skeleton: Skeleton, links: Array, is_body: Array) -> Tree:
    """Join the bodies up. A root is added if they have none, or leave much of the skin behind."""
    links = _with_unskinned(skeleton, links, is_body)
    is_body = is_body.copy()
    carried = is_body | (nearest_above(links, is_body) >= 0)
    left_behind = ~carried & (skeleton.shares > _OWN_SHARE)
    needy = is_body | (left_behind & (skeleton.shares[~carried].sum() > 0.2))
    root = _common_ancestor(links, needy)
    is_body[root] = True
    above = nearest_above(links, is_body)
    bones = np.array([bone for bone in top_down(links) if is_body[bone]])
    body_of = np.full(len(links) + 1, -1)
    body_of[bones] = np.arange(len(bones))
    owners = body_of[np.where(is_body, np.arange(len(links)), above)]
    owners[(owners < 0) & (skeleton.shares > 1e-7)] = 0
    _adopt_helpers(skeleton, owners, bones)
    return Tree(bones, body_of[above[bones]], owners, links)


def _common_ancestor(links: Array, chosen: Array) -> int:
    counts = sum_below(links, chosen)
    return [bone for bone in top_down(links) if counts[bone] == counts.max()][-1]


def _with_unskinned(skeleton: Skeleton, links: Array, is_body: Array) -> Array:
    """`links`, with the bodies that the user gave to bones without skin."""
    links, known = links.copy(), skeleton.shares > 1e-7
    for bone in top_down(skeleton.parents):
        if is_body[bone] and not known[bone]:
            known[bone] = True
            above = nearest_above(skeleton.parents, known)
            children = known & (above == bone) & (links == above[bone])
            if above[bone] >= 0 or (children & (links < 0)).any():
                links[bone], links[children] = above[bone], bone
            else:
                links[bone] = np.flatnonzero(known & (links < 0) & (skeleton.shares > 0))[0]
    return links


def _adopt_helpers(skeleton: Skeleton, owners: Array, bodies: Array) -> None:
    """Give each bone without skin an owner, so that controls and sockets go with the body."""
    helpers = owners < 0
    is_root = np.arange(len(owners)) == bodies[0]
    helpers &= sum_below(skeleton.parents, is_root) == 0  # root motion stays as animated
    above = nearest_above(skeleton.parents, owners >= 0)
    owners[helpers & (above >= 0)] = owners[above[helpers & (above >= 0)]]
    if len(strays := np.flatnonzero(helpers & (above < 0))):
        poses = skeleton.samples(_LOOKS)
        heads = poses.position[0]
        costs = [
            rot.length(heads[strays] - heads[bone]) + 2 * _wander(poses, strays, bone[None])
            for bone in bodies
        ]
        owners[strays] = np.argmin(costs, axis=0)
    for handle, bendy in skeleton.handles.items():
        if helpers[handle]:
            owners[handle] = owners[bendy]


def _wander(poses: Pose, bones: Array, carriers: Array) -> Array:
    """How far the heads of `bones` stray over the clip, each on its carrier or all on one."""
    heads = poses[:, carriers].inverse().apply(poses.position[:, bones])
    return np.asarray(rot.length(heads - heads.mean(0)).max(0))


def _attachment_costs(skeleton: Skeleton, poses: Pose, bones: Array, carrier: int) -> Array:
    """How ill the head of each of `bones` sits in the skin of `carrier`."""
    points, weights = skeleton.skin.weights.of_bone(carrier)
    skin = skeleton.local_skin(carrier, points[weights >= weights.max() / 3])
    local = poses[0, carrier].inverse().apply(poses.position[0, bones])
    outside = rot.length(local - np.clip(local, skin.min(0), skin.max(0)))
    # Among skins that all hold the head, the larger is the likelier carrier.
    slight = 0.02 * skeleton.size * (1 - min(1, skeleton.shares[carrier] / 0.02))
    wander = _wander(poses, bones, np.array([carrier]))
    return np.asarray(2 * wander + outside + 0.1 * rot.length(local - skin.mean(0)) + slight)


def _twist_bones(skeleton: Skeleton, links: Array, major: Array) -> list[int]:
    """Bones that only share out a limb's roll. A joint there would break the limb in the middle."""
    heads = skeleton.samples(_LOOKS).position
    children = [np.flatnonzero(major & (links == bone)) for bone in range(len(links))]
    twists: list[int] = []
    for bone in top_down(links):
        parent = links[bone]
        if not major[bone] or parent < 0:
            continue
        if len(children[bone]) == 1:
            is_twist = parent not in twists and _halves_a_limb(
                skeleton, heads, links, bone, children
            )
        else:
            onward = [other for other in children[parent] if other != bone and len(children[other])]
            if len(children[parent]) > 1 and not onward:  # beside a hand or a foot
                onward = [other for other in children[parent] if other != bone]
            is_twist = not len(children[bone]) and any(
                _lies_along(skeleton, bone, *heads[0, [bone, parent, other]]) for other in onward
            )
        if is_twist:
            twists.append(bone)
    return twists


def _halves_a_limb(
    skeleton: Skeleton, heads: Array, links: Array, bone: int, children: list[Array]
) -> bool:
    """Whether `bone` stays halfway between its neighbours, as does a twin on the other side."""

    def half_length(middle: int) -> float:
        if links[middle] < 0 or len(children[middle]) != 1:
            return np.nan
        start, end = heads[:, links[middle]], heads[:, children[middle][0]]
        span = rot.length(end - start)
        is_halfway = (rot.length(heads[:, middle] - (start + end) / 2) < 0.02 * span).all()
        return float(span[0] / 2) if is_halfway else np.nan

    def line_of(start: int) -> set[int]:
        line = {start}
        while links[start] >= 0 and len(children[links[start]]) == 1:
            line.add(start := links[start])
        return line

    own = half_length(bone)
    if not own > 0.04 * skeleton.size:
        return False
    others = [other for other in range(len(links)) if abs(half_length(other) / own - 1) < 0.03]
    return any(not line_of(other) & line_of(bone) for other in others)


def _lies_along(skeleton: Skeleton, bone: int, head: Array, start: Array, end: Array) -> bool:
    """Whether the head and the skin of `bone` are both on the way from `start` to `end`."""
    skin, span = skeleton.skin, end - start
    moved, weights = skin.weights.of_bone(bone)
    pull = skin.areas[moved] * weights
    centre = pull @ skin.points[0, moved] / max(pull.sum(), 1e-30)
    points = np.stack([head, centre]) - start
    along = points @ span / max(float(span @ span), 1e-30)
    aside = rot.length(points - along[:, None] * span) / max(float(rot.length(span)), 1e-30)
    return bool(((along > -0.05) & (along < 0.95) & (aside < [0.1, 0.2])).all())
