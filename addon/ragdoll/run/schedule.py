"""Splits a Shot into the smallest simulations that give the same motion.

Characters that never meet are simulated apart, and each group only with the scenery near it. Both
are guessed from the animation and checked against the result; a wrong guess is simulated again.
"""

from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np

from ..behaviours import needs_of
from ..geometry.convexity import is_near_an_edge
from ..geometry.cropping import cropped
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.shot import Character, Shot
from ..model.take import Performance, Run, Solver, Take
from .cuts import in_parts

_SLOW = 2.5  # sizes a second: about a walker's foot

Takes = Generator[float, None, list[Take]]


def perform(shot: Shot, each_alone: Callable[[list[Shot]], Takes]) -> Run:
    """`each_alone` runs `alone` on each of several Shots, in any order and in any process."""
    if not shot.shortcuts:
        return (yield from each_alone([shot]))[0]
    cast = shot.characters
    motions = [character.motion for character in cast]
    props = [index for index, character in enumerate(cast) if character.prop]
    groups = _merged([{index} for index in range(len(cast))], [set(props), *_linked(cast)])
    done: dict[tuple[int, ...], Take] = {}
    while True:
        groups = _merged(groups, _meetings(list(map(_boxes, cast, motions))))
        members = [tuple(sorted(group)) for group in groups]
        waiting = [group for group in members if group not in done]
        if not waiting:
            break
        parts = [replace(shot, characters=tuple(cast[i] for i in group)) for group in waiting]
        done.update(zip(waiting, (yield from each_alone(parts)), strict=True))
        for group in waiting:
            for index, performance in zip(group, done[group], strict=True):
                motions[index] = performance.motion
    takes: dict[int, Performance] = {}
    for group in members:
        takes.update(zip(group, done[group], strict=True))
    return tuple(takes[index] for index in range(len(cast)))


def alone(shot: Shot, solver: Solver) -> Run:
    """Simulate one group."""
    return _in_reach(shot, solver) if shot.shortcuts else in_parts(shot, solver)


def needed_rate(shot: Shot) -> int:
    """The steps a second that this shot needs, up to `shot.rate`.

    Half is enough where no behaviour needs more, and nothing is run into. A quarter is enough if no
    body passes an edge at speed either: a long step would make it collide where it should miss.
    """
    cast = shot.characters
    needed = round(shot.rate * max(needs_of(character).rate for character in cast))
    if needed >= shot.rate or any(
        collider.moves or not collider.is_convex for collider in shot.colliders
    ):
        return shot.rate
    if len(cast) > 1 and _meetings([_boxes(c, c.motion) for c in cast]):
        return shot.rate
    for character in cast:
        centres = character.motion.apply(character.bodies.centres)
        moves = rot.length(centres[1:] - centres[:-1])
        is_fast = moves * shot.fps > _SLOW * character.size
        points, reach = centres[1:][is_fast], 2 * moves[is_fast] + character.size / 4
        if len(points) and any(is_near_an_edge(c, points, reach) for c in shot.colliders):
            return max(needed, shot.rate // 2)
    return max(needed, shot.rate // 4)


def _in_reach(shot: Shot, solver: Solver) -> Run:
    cast = shot.characters
    met = (
        collider
        for collider in shot.colliders
        if any(len(c.ignored.get(collider.name, ())) < len(c.bodies) for c in cast)
    )
    shot = replace(shot, colliders=tuple(met))
    size = max(character.size for character in shot.characters)
    aside, down, up = np.max([needs_of(character).room for character in shot.characters], axis=0)
    room = size * np.array([[-aside, -aside, -down], [aside, aside, up]])
    region = _bounds([_boxes(character, character.motion) for character in shot.characters]) + room
    while True:
        near = [cropped(collider, region) for collider in shot.colliders]
        take = yield from in_parts(replace(shot, colliders=tuple(filter(None, near))), solver)
        reached = _bounds(list(map(_boxes, shot.characters, (part.motion for part in take))))
        is_whole = all(part is whole for part, whole in zip(near, shot.colliders, strict=True))
        if is_whole or ((reached[0] >= region[0]) & (reached[1] <= region[1])).all():
            return take
        region = _bounds([region, reached + 2 * room])


def _boxes(character: Character, motion: Pose) -> Array:
    """(frames, 2, 3): corners of a box that holds the character until the next frame."""
    radii = np.zeros(len(character.bodies))
    for shape in character.shapes:
        reach = rot.length(shape.pose.position).max() + rot.length(shape.size)
        radii[shape.body] = max(radii[shape.body], reach)
    low, high = (motion.position - radii[:, None]).min(1), (motion.position + radii[:, None]).max(1)
    low[:-1], high[:-1] = np.minimum(low[:-1], low[1:]), np.maximum(high[:-1], high[1:])
    return np.stack([low, high], 1)


def _bounds(boxes: list[Array]) -> Array:
    corners = np.concatenate([box.reshape(-1, 3) for box in boxes])
    return np.stack([corners.min(0), corners.max(0)])


def _meetings(boxes: list[Array]) -> list[set[int]]:
    return [
        {first, second}
        for first, a in enumerate(boxes)
        for second, b in enumerate(boxes[:first])
        if ((a[:, 0] < b[:, 1]) & (b[:, 0] < a[:, 1])).all(1).any()
    ]


def _linked(cast: tuple[Character, ...]) -> list[set[int]]:
    """Each character, with all that it holds, or aims an act at."""
    names = [{c.name, *(hold.other for hold in c.holds if not hold.is_anchored)} for c in cast]
    for own, character in zip(names, cast, strict=True):
        own.update(act.spot.name for act in character.acts if act.spot)
    return [{index for index, c in enumerate(cast) if c.name in own} for own in names]


def _merged(groups: list[set[int]], meetings: list[set[int]]) -> list[set[int]]:
    for meeting in filter(None, meetings):
        joined = set().union(*(group for group in groups if group & meeting))
        groups = [group for group in groups if not group & meeting] + [joined]
    return groups
