"""Which bone hangs on which, and which deserve a body: from joints and skin, never from names."""

from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from .skeleton import Skeleton, nearest_above, spread, sum_below, top_down

_OWN_SHARE = 0.005  # of the skin, that a body moves by itself
_LIMB_SHARE = 0.008  # and with all that it carries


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
    wander = _wander(skeleton, bones, links[bones])
    doubtful = bones[(links[bones] < 0) | (wander > 0.04 * skeleton.size)]
    if len(doubtful) == 1:
        return links
    costs = _attachment_costs(skeleton, doubtful, bones)
    costs[links[doubtful][:, None] == bones] *= 0.3
    roots = doubtful[links[doubtful] < 0]
    trunk = roots[sum_below(links, skeleton.shares)[roots].argmax()]
    links[doubtful] = -1
    is_top = np.isin(np.arange(len(links)), doubtful)
    fragment = np.where(is_top, np.arange(len(links)), nearest_above(links, is_top))[bones]
    joined = fragment == trunk
    costs[doubtful == trunk] = np.inf
    for _ in range(len(doubtful) - 1):
        row, column = np.unravel_index(np.where(joined, costs, np.inf).argmin(), costs.shape)
        links[doubtful[row]] = bones[column]
        joined |= fragment == doubtful[row]
        costs[row] = np.inf
    return links


def choose_bodies(skeleton: Skeleton, links: Array) -> Array:
    """Whether each bone should have a body."""
    own, total = skeleton.shares.copy(), sum_below(links, skeleton.shares)
    siblings = np.bincount(links + 1)[links + 1]
    is_finger = (siblings > 2) & (total < 0.02) & (total[links] < 0.12)
    major = (total > _LIMB_SHARE) & ~is_finger
    heads = skeleton.poses.position[0]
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
        heads = skeleton.poses.position[0]
        distance = rot.length(heads[strays, None] - heads[bodies])
        owners[strays] = (distance + 2 * _wander(skeleton, strays[:, None], bodies)).argmin(1)
    for handle, bendy in skeleton.handles.items():
        if helpers[handle]:
            owners[handle] = owners[bendy]


def _wander(skeleton: Skeleton, bones: Array, carriers: Array) -> Array:
    """How far the heads of `bones` stray on `carriers` over the clip. The two broadcast."""
    bones, carriers = np.broadcast_arrays(bones, carriers)
    poses = skeleton.poses[spread(len(skeleton.poses), 13)]
    heads = poses.inverse()[:, carriers].apply(poses.position[:, bones])
    return np.asarray(rot.length(heads - heads.mean(0)).max(0))


def _attachment_costs(skeleton: Skeleton, bones: Array, carriers: Array) -> Array:
    """(bones, carriers): how ill each head sits in each carrier's skin."""
    heads, weights = skeleton.poses[0], skeleton.skin.weights
    costs = 2 * _wander(skeleton, bones[:, None], carriers)
    for column, carrier in enumerate(carriers):
        skin = skeleton.local_skin(carrier, weights[:, carrier] >= weights[:, carrier].max() / 3)
        local = heads[carrier].inverse().apply(heads.position[bones])
        outside = rot.length(local - np.clip(local, skin.min(0), skin.max(0)))
        # Among skins that all hold the head, the larger is the likelier carrier.
        slight = 0.02 * skeleton.size * (1 - min(1, skeleton.shares[carrier] / 0.02))
        costs[:, column] += outside + 0.1 * rot.length(local - skin.mean(0)) + slight
    return costs


def _twist_bones(skeleton: Skeleton, links: Array, major: Array) -> list[int]:
    """Bones that only share out a limb's roll. A joint there would break the limb in the middle."""
    heads = skeleton.poses.position[spread(len(skeleton.poses), 13)]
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
                _lies_along(skeleton, bone, heads[0, parent], heads[0, other]) for other in onward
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


def _lies_along(skeleton: Skeleton, bone: int, start: Array, end: Array) -> bool:
    """Whether the head and the skin of `bone` are both on the way from `start` to `end`."""
    skin, span = skeleton.skin, end - start
    pull = skin.areas * skin.weights[:, bone]
    centre = pull @ skin.points[0] / max(pull.sum(), 1e-30)
    points = np.stack([skeleton.poses.position[0, bone], centre]) - start
    along = points @ span / max(float(span @ span), 1e-30)
    aside = rot.length(points - along[:, None] * span) / max(float(rot.length(span)), 1e-30)
    return bool(((along > -0.05) & (along < 0.95) & (aside < [0.1, 0.2])).all())
