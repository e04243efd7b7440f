"""Which bodies are the back and the neck, and how far each of them bends. A tail is neither."""

import numpy as np

from ..maths import rotation as rot
from ..maths.rotation import Array
from .anatomy import Tree
from .skeleton import Skeleton, nearest_above, sum_below

# Degrees of (bend, twist, side) over all the joints of a part. Forward is positive.
_BACK = np.array(((-15, 70), (-25, 25), (-25, 25)))
_NECK = np.array(((-25, 45), (-40, 40), (-25, 25)))
_FEWEST, _MOST = 1.5, 3  # joints that share it: one alone would crease, and a long neck is supple


def spine_limits(
    skeleton: Skeleton, tree: Tree, limbs: list[int], legs: list[int], sideways: Array
) -> dict[int, Array]:
    """Degrees for each body from the hips to the head, about the character's `sideways` axis.

    `limbs` are the first bodies of all limbs, and `legs` those of the legs.
    """
    if not legs:
        return {}  # a rope or a snake has no front
    heads = skeleton.rest[tree.bones, :3, 3]
    shares = np.bincount(tree.owners + 1, skeleton.shares)[1:]
    feet = np.isin(nearest_above(tree.parents, np.isin(np.arange(len(heads)), legs)), legs)
    up = rot.unit(shares @ heads - heads[feet].mean(0))  # a rest pose may lean
    places = heads @ (up + rot.cross(sideways, up))
    to_head = _way_to_the_head(tree, limbs, shares, places, heads @ sideways)
    girdles = tree.parents[limbs]
    chest = max((at + 1 for at, body in enumerate(to_head) if body in girdles), default=0)
    beyond = to_head[chest:]
    neck = beyond and beyond[: shares[beyond].argmax() + 1]  # what is lighter than the head is hair
    to_hips, body = [], int(tree.parents[min(legs, key=lambda leg: places[leg])])
    while body > 0 and body not in to_head:
        to_hips.append(body)
        body = int(tree.parents[body])
    back = to_head[:chest] + to_hips
    limits = {
        body: whole / np.clip(len(part), _FEWEST, _MOST)
        for part, whole in ((back, _BACK), (neck, _NECK))
        for body in part
    }
    for body in to_hips:  # it hangs from the chest, so the same stoop turns it the other way
        limits[body] = -limits[body][:, ::-1]
    return limits


def _way_to_the_head(
    tree: Tree, limbs: list[int], shares: Array, places: Array, sides: Array
) -> list[int]:
    """From the root, on into the branch whose skin is most up and ahead, and least to one side.

    `places` tell how far up and ahead each body is, and `sides` how far to the side.
    """
    carried, ahead, aside = (sum_below(tree.parents, shares * each) for each in (1, places, sides))
    way = [0]
    while True:
        onward = np.setdiff1d(np.flatnonzero(tree.parents == way[-1]), limbs)
        leads = ahead[onward] - carried[onward] * places[way[-1]]
        leads -= np.abs(aside[onward] - carried[onward] * sides[way[-1]])
        if not (leads > 0).any():
            return way[1:]
        way.append(int(onward[leads.argmax()]))
