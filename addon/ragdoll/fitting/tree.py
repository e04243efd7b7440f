"""Which bone hangs on which, and which deserve a body: from joints and skin, never from names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from .layout import NO_LAYOUT, Layout, Run
from .skeleton import Skeleton, nearest_above, sum_below, top_down, with_descendants

_OWN_SHARE = 0.005  # of the skin, that a body moves by itself
_LIMB_SHARE = 0.008  # of the skin, that a body moves with all that it carries
_LOOKS = 13  # poses by which a clip is judged


@dataclass(frozen=True)
class Tree:
    """The bodies of a rig, depth first."""

    bones: Array  # (bodies,): each one's bone
    parents: Array  # (bodies,)
    owners: Array  # (bones,): the body that each bone rides on; -1 stays as animated
    links: Array  # (bones,): see `find_links`
    layout: Layout = NO_LAYOUT

    def along(self, bones: Sequence[int]) -> list[int]:
        """The bodies of those `bones` that have one."""
        return [int(self.owners[bone]) for bone in bones if bone in self.bones]

    def path(self, body: int) -> list[int]:
        """The bodies from the root to `body`."""
        return [*self.path(int(self.parents[body])), body] if body >= 0 else []

    def below(self, body: int) -> list[int]:
        """`body` and all that it carries."""
        count = sum_below(self.parents, np.ones(len(self.parents)))[body]
        return list(range(body, body + int(count)))

    def limb(self, run: Run) -> tuple[list[int], int | None]:
        """The bodies of the segments of `run`, and of its foot. The user may have removed some."""
        bodies, ends = self.along(run.bones), self.along(run.line[run.cuts[-1] :])
        return (bodies, ends[0]) if ends and len(bodies) > 1 else ([*bodies, *ends[:1]], None)

    def jointed(self, runs: Sequence[Run]) -> list[tuple[int, Run]]:
        """Each limb, with its index, of the pairs in which both have two segments with bodies."""
        has_two = [len(self.limb(run)[0]) > 1 for run in runs]
        return [(at, run) for at, run in enumerate(runs) if has_two[at] and has_two[at ^ 1]]


def anatomical_parents(skeleton: Skeleton) -> Array:
    """The skinned bone on which each skinned bone hangs, or -1. They form one tree.

    The bone hierarchy is believed where it holds a bone in place. Control rigs scatter their
    deforming bones, and game rigs parent feet to the root: those join the skin that they sit in.
    """
    skinned = skeleton.skinned
    links = np.where(skinned, nearest_above(skeleton.parents, skinned), -1)
    bones = np.flatnonzero(skinned)
    poses = skeleton.samples(_LOOKS)
    wander = _wander(poses, bones, links[bones])
    is_astray = wander > 0.04 * skeleton.size
    for top in bones[links[bones] < 0]:  # in a clip that stands still, only its place tells
        on_top = links[bones] == top
        is_astray[on_top] |= _outside(skeleton, bones[on_top], top)[0] > 0.08 * skeleton.size
    doubtful = bones[(links[bones] < 0) | is_astray]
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


def find_links(skeleton: Skeleton) -> Array:
    """`anatomical_parents`, in which a thigh counts even if a dress has replaced its skin."""
    links, is_known = anatomical_parents(skeleton), skeleton.skinned
    is_bridge = np.zeros(len(links), bool)
    is_believed = links == nearest_above(skeleton.parents, is_known)
    for bone in np.flatnonzero(is_believed & (links >= 0) & ~is_known[skeleton.parents]).tolist():
        between = skeleton.parents[bone]
        gap, near = _outside(skeleton, np.array([bone, between]), links[bone])[0]
        is_bridge[between] |= gap > 0.08 * skeleton.size and near < gap / 3
    return _with_unskinned(skeleton, links, is_bridge)


def choose_bodies(skeleton: Skeleton, links: Array, layout: Layout) -> Array:
    """Whether each bone should have a body. The parts of a limb do, however little they move."""
    runs, is_part = layout.legs + layout.arms, np.zeros(len(links), bool)
    is_part[[run.line[cut] for run in runs for cut in run.cuts if cut < len(run.line)]] = True
    is_part[list(layout.neck[-1:])] = True
    own, total = skeleton.shares.copy(), sum_below(links, skeleton.shares)
    siblings = np.bincount(links + 1)[links + 1]
    is_finger = (siblings > 2) & (total < 0.02) & (total[links] < 0.12)
    palms = [arm.palm for arm in layout.arms]
    is_finger |= np.isin(nearest_above(links, is_part), palms)  # and so is what a hand holds
    major = (total > _LIMB_SHARE) & ~is_finger
    heads = skeleton.heads
    # Two joints at one point, like a capture's hips, are one joint.
    is_merged = ~major | (rot.length(heads - heads[links]) < 1e-3 * skeleton.size)
    is_merged[_side_twists(skeleton, links, total > _LIMB_SHARE / 2)] = True
    is_merged[[bone for run in runs for bone in run.bones]] = True
    is_merged &= ~is_part
    for bone in reversed(top_down(links)):
        if is_merged[bone] and links[bone] >= 0:
            own[links[bone]] += own[bone]
            own[bone] = 0
    chosen = is_part | (major & (own > _OWN_SHARE))
    chosen[_common_ancestor(links, chosen if chosen.any() else own == own.max())] = True
    return np.asarray(chosen)


def build_tree(skeleton: Skeleton, links: Array, layout: Layout, is_body: Array) -> Tree:
    """Join the bodies up. A root is added if they have none, or leave much of the skin behind."""
    links = _with_unskinned(skeleton, links, is_body)
    is_body = is_body.copy()
    carried = with_descendants(links, is_body)
    left_behind = ~carried & (skeleton.shares > _OWN_SHARE)
    needy = is_body | (left_behind & (skeleton.shares[~carried].sum() > 0.2))
    root = _common_ancestor(links, needy)
    is_body[root] = True
    above = nearest_above(links, is_body)
    bones = np.array([bone for bone in top_down(links) if is_body[bone]])
    body_of = np.full(len(links) + 1, -1)
    body_of[bones] = np.arange(len(bones))
    owners = body_of[np.where(is_body, np.arange(len(links)), above)]
    owners[(owners < 0) & skeleton.skinned] = 0
    _adopt_helpers(skeleton, owners, bones)
    return Tree(bones, body_of[above[bones]], owners, links, layout)


def _common_ancestor(links: Array, chosen: Array) -> int:
    counts = sum_below(links, chosen)
    return [bone for bone in top_down(links) if counts[bone] == counts.max()][-1]


def _with_unskinned(skeleton: Skeleton, links: Array, is_body: Array) -> Array:
    """`links`, with the bodies that the user gave to bones without skin."""
    links, known = links.copy(), skeleton.skinned | (links >= 0)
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
        poses, heads = skeleton.samples(_LOOKS), skeleton.heads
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
    """How badly the head of each of `bones` fits in the skin of `carrier`."""
    outside, off_centre = _outside(skeleton, bones, carrier)
    # Among skins that all hold the head, the larger is the likelier carrier.
    slight = 0.02 * skeleton.size * (1 - min(1, skeleton.shares[carrier] / 0.02))
    wander = _wander(poses, bones, np.array([carrier]))
    return np.asarray(2 * wander + outside + 0.1 * off_centre + slight)


def _outside(skeleton: Skeleton, bones: Array, carrier: int) -> tuple[Array, Array]:
    """How far the heads of `bones` are from the skin of `carrier`, and from its middle."""
    points, weights = skeleton.skin.weights.of_bone(carrier)
    skin = skeleton.local_skin(carrier, points[weights >= weights.max() / 3])
    local = skeleton.on_bone(carrier, skeleton.heads[bones])
    nearest = np.clip(local, skin.min(0), skin.max(0))
    return rot.length(local - nearest), rot.length(local - skin.mean(0))


def _side_twists(skeleton: Skeleton, links: Array, major: Array) -> list[int]:
    """The twist bones that end a branch: they lie along their parent and share out its roll."""
    heads, twists = skeleton.heads, []
    children = [np.flatnonzero(major & (links == bone)) for bone in range(len(links))]
    for bone in np.flatnonzero(major & (links >= 0)).tolist():
        others = [other for other in children[links[bone]] if other != bone]
        onward = [other for other in others if len(children[other])] or others
        if not len(children[bone]) and any(
            _lies_along(skeleton, bone, *heads[[bone, links[bone], other]]) for other in onward
        ):
            twists.append(bone)
    return twists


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
