"""Limbs come in pairs: runs of bones that mirror each other, or that the user has marked."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....errors import SinewError
from ...maths import rotation as rot
from ...maths.rotation import Array
from ..skeleton import Skeleton
from .segments import RestPose, Run

_SHORTEST = 0.015  # sizes: a limb's segments are longer, and those of fingers and ears seldom
_UNLIKE = 0.3  # by which twins may differ, in their lengths and in where they start
_MOST_RUNS, _MOST_MIRRORS = 200, 60  # the longest are looked at: the rest are hair

Marks = Mapping[int, str]  # by bone: LEG or ARM where one starts, END, HEAD, or NONE for no limb


@dataclass(frozen=True)
class Pair:
    rest: RestPose
    one: Run
    other: Run

    @cached_property
    def girdle(self) -> tuple[int, ...]:
        """The bones from the root to the one on which both limbs hang."""
        return tuple(a for a, b in zip(self.one.line, self.other.line, strict=False) if a == b)

    @cached_property
    def hips(self) -> Array:
        """The point half way between the starts of the two limbs."""
        return np.asarray(self.rest.heads[[self.one.bones[0], self.other.bones[0]]].mean(0))

    @cached_property
    def length(self) -> float:
        return float(rot.length(self.rest.spans(self.one)).sum())

    @cached_property
    def ways(self) -> Array:
        """(2, 3): the direction in which each limb points."""
        return rot.unit(np.array([self.rest.spans(run).sum(0) for run in (self.one, self.other)]))

    @cached_property
    def across(self) -> Array:
        """The direction between the hips. Feet would mislead in a mid-stride rest pose."""
        one, other = (self.rest.heads[run.segments[:2]] for run in (self.one, self.other))
        return rot.unit([1, 0.05] @ (one - other))

    def each(self, change: Callable[[Run], Run]) -> "Pair":
        return Pair(self.rest, change(self.one), change(self.other))

    def from_the(self, side: Array) -> tuple[Run, Run]:
        return (self.one, self.other) if self.across @ side > 0 else (self.other, self.one)

    def is_apart_from(self, pair: "Pair") -> bool:
        return all(
            a.is_apart_from(b) for a in (self.one, self.other) for b in (pair.one, pair.other)
        )

    def is_around(self, legs: "Pair", lengths: float) -> bool:
        return bool(rot.length(self.hips - legs.hips) < lengths * legs.length)

    def unlikeness(self, left: Array) -> float:
        """How far the two limbs are from being mirror images."""
        heads, runs = self.rest.heads, (self.one, self.other)
        one, other = heads[[run.bones[0] for run in runs]] - heads[self.girdle[-1]]
        gap = rot.length(one - 2 * (one @ left) * left - other) / self.length
        ratios = np.divide(*(rot.length(self.rest.spans(run)) for run in runs))
        apart = abs((heads[self.one.segments] - heads[self.other.segments]).mean(0) @ left)
        is_in_file = apart < 0.05 * self.length  # like a back and a tail
        is_mixed = self.rest.is_strand(self.one) != self.rest.is_strand(self.other)  # a leg, a flap
        return float(0.2 * is_mixed + gap + np.abs(np.log(ratios)).max() + is_in_file)


def twins(rest: RestPose, marked: list[Pair]) -> tuple[list[Pair], Array]:
    """The unmarked pairs, of which none hangs on another, and the normal of the rig's mirror."""
    found = (rest.run_from(bone) for bone in np.flatnonzero(rest.links >= 0).tolist())
    runs = [run for run in found if run and run.likeness > _SHORTEST * rest.size]
    runs = sorted(runs, key=lambda run: -run.likeness)[:_MOST_RUNS]
    lengths = np.log([rot.length(rest.spans(run)) for run in runs]).reshape(-1, 2)
    is_alike = np.triu(np.abs(lengths[:, None] - lengths).max(-1, initial=0) < _UNLIKE, 1)
    alike = [
        Pair(rest, runs[a], runs[b])
        for a, b in np.argwhere(is_alike)
        if runs[a].is_apart_from(runs[b])
    ]
    mirrors = marked or alike[:_MOST_MIRRORS]
    left = max(mirrors, key=_symmetry).across if mirrors else np.eye(3)[0]
    unlike, pairs = {pair: pair.unlikeness(left) for pair in alike}, list(marked)

    def odds(pair: Pair) -> float:
        upper, out = rest.spans(pair.one)[0], rest.heads[pair.one.bones[0]] - pair.hips
        is_at_the_spine = abs(out @ left) < 0.4 * rot.length(upper)
        is_collar = is_at_the_spine and abs(rot.unit(upper) @ left) > 0.6
        likeness = (pair.one.likeness + pair.other.likeness) * (1 - unlike[pair])
        return float(likeness / (1 + is_collar) / (1 + rest.is_strand(pair.one)))

    for pair in sorted((pair for pair in alike if unlike[pair] < _UNLIKE), key=odds, reverse=True):
        if all(map(pair.is_apart_from, pairs)):
            pairs.append(pair)
    return pairs[len(marked) :], left


def marked_pairs(skeleton: Skeleton, rest: RestPose, marks: Marks, part: str) -> list[Pair]:
    """The legs or the arms that the user has marked, each with the one that is most like it."""
    waiting, pairs, limb = [], [], part.lower()
    for bone in (bone for bone in marks if marks[bone] == part):
        if not (run := rest.links[bone] >= 0 and rest.run_from(bone)):
            raise SinewError(
                f'No {limb} can start at "{skeleton.bones[bone]}" of "{skeleton.name}".'
                " Mark a thigh or an upper arm that moves skin, and has another bone below it"
            )
        waiting.append(run)
    while waiting:
        run = waiting.pop(0)
        if not (options := [Pair(rest, run, own) for own in waiting if run.is_apart_from(own)]):
            raise SinewError(
                f'"{skeleton.bones[run.bones[0]]}" of "{skeleton.name}" is marked as the start of'
                f" one {limb}. Mark the {limb} on the other side too"
            )
        pairs.append(min(options, key=lambda pair: pair.unlikeness(skeleton.axes[0])))
        waiting.remove(pairs[-1].other)
    return pairs


def _symmetry(pair: Pair) -> float:
    """How many of the main joints have an image in the mirror between the pair's limbs."""
    rest = pair.rest
    bones = np.argsort(-rest.carried)[:150][: (rest.carried > 0).sum()]
    joints = rest.heads[bones]
    sides = (joints - pair.hips) @ pair.across
    gaps = rot.length((joints - 2 * np.outer(sides, pair.across))[:, None] - joints).min(1)
    near = np.minimum(np.abs(sides) / 4, 0.005 * rest.size)  # a joint is not its own image
    return float(np.minimum(rest.shares[bones], 0.01) @ np.maximum(near - gaps, 0))
