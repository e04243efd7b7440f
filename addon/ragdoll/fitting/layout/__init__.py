"""Which bones are legs, arms and head. Nothing else looks for limbs.

It goes by the joints and the skin of the rest pose, and by what the user has marked. Names are
never read, and no clip can change the answer.
"""

from dataclasses import dataclass

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import Array
from ..skeleton import Skeleton
from .legs import FRONT_LEFT_UP, axes_of, find_legs
from .pairs import Marks, marked_pairs, twins
from .segments import RestPose, Run
from .upper_body import find_arms, find_neck

__all__ = ["NO_LAYOUT", "Layout", "Run", "find_layout"]


@dataclass(frozen=True)
class Layout:
    axes: Array  # rows for forward, left and up, in the rest pose
    legs: tuple[Run, ...] = ()  # in pairs, left then right, from the hind pair forward
    arms: tuple[Run, ...] = ()  # in pairs, the likeliest first
    trunk: tuple[int, ...] = ()  # from the root to the chest
    neck: tuple[int, ...] = ()  # from after the chest to the head
    held: tuple[int, ...] = ()  # what the hands hold


NO_LAYOUT = Layout(FRONT_LEFT_UP)


def find_layout(skeleton: Skeleton, links: Array, marks: Marks) -> Layout:
    rest = RestPose(skeleton, links)
    own_legs, own_arms = (marked_pairs(skeleton, rest, marks, part) for part in ("LEG", "ARM"))
    pairs, left = twins(rest, own_legs + own_arms)
    barred = {bone for bone, part in marks.items() if part == "NONE"}
    pairs = [pair for pair in pairs if not barred & {*pair.one.line, *pair.other.line}]

    legs, up = find_legs(rest, pairs, own_legs, skeleton.axes)
    legs = [p if p in own_legs else p.each(lambda run: rest.as_leg(run, left, up)) for p in legs]
    axes = axes_of(rest, legs, up, left)
    legs.sort(key=lambda pair: pair.hips @ axes[0])
    arms = own_arms + [p.each(rest.as_arm) for p in find_arms(rest, pairs, legs, own_arms, axes)]

    top = [rest.path(bone) for bone in np.flatnonzero(rest.carried > 0.99).tolist()]
    trunk = max([pair.girdle for pair in arms[:1] or legs] or top, key=len, default=(0,))
    neck = find_neck(rest, trunk, pairs + legs + arms, axes)
    for head in (bone for bone, part in marks.items() if part == "HEAD" and links[bone] >= 0):
        trunk = tuple(bone for bone in trunk if bone in rest.path(head))
        neck = rest.path(head)[len(trunk) :]

    ends = {bone for bone, part in marks.items() if part == "END"}
    lower, upper = (
        tuple(run.ending_at(ends) for pair in some for run in pair.from_the(axes[1]))
        for some in (legs, arms)
    )
    held = [
        carried
        for arm in upper
        for bone in ([] if arm.end is None else rest.below(arm.end)[1:])
        if rest.is_held(bone, float(rot.length(rest.spans(arm)[-1])))
        for carried in rest.below(bone)
    ]
    return Layout(axes, lower, upper, trunk, neck, tuple(held))
