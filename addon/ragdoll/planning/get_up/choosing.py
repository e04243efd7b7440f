"""Puts the ways up in order, by how well each suits the way that a body lies, and by luck."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from ...maths import rotation as rot
from ...maths.memory import recall
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP
from ...model.anatomy import Anatomy
from ...model.joint_space import to_joints, to_world
from ..optimiser.physique import Physique
from .animal_routes import ON_FOUR_LEGS, ON_TWO_LEGS
from .furniture import ways_down
from .postures import TRUNK, Contact, Route, beat, is_upright, paired, posed
from .routes import FROM_THE_FLOOR
from .site import WAYS
from .way import Fallen, Way

_UNLIKE = 0.13  # sizes: a first pose further off than this lies on another side of the body
# What counts beside that unlikeness, in sizes:
_BACK_DOWN = 1.0  # for each size by which the first posture's centre of mass is under the body's
_UNBORNE, _EASY_RISE = 0.5, 0.04  # and by which it is over it, beyond the second
_LUCK, _HURRY, _DETOUR = 0.035, 0.02, 0.02
_SLIDE, _CLUTTER = 0.22, 4.0  # for each size that it has to slide; and of what is in its way
_UNEVEN, _BLOCKED = 0.02, 0.1  # sizes of that which do not count, and beyond which all is alike
_GROUNDED = 0.05  # sizes from the ground
_FLESH = 0.05  # sizes around the centre of a body
_SLIDES = np.vstack([np.zeros(3), *(WAYS[::4] * far for far in (0.12, 0.25, 0.4, 0.55, 0.7))])
_BRISK, _WEARY = 2.5, 6.0  # a Duration of so many beats
_GATHER, _GATHER_PACE = 0.3, 1.1  # beats to the first pose, and for each size that a body has to go


def has_own_way(anatomy: Anatomy) -> bool:
    """Whether a built-in route suits the body, so that it can get up without an action."""
    return bool(_routes(anatomy))


def ways_up(
    fallen: Fallen, actions: tuple[Pose, ...], fps: float, seconds: float, seed: str
) -> Iterator[Way]:
    """The ways up, best first. Each route comes once, since its two sides mostly fail alike."""
    own = [_acted(fallen.physique, action, fps) for action in actions]
    ways = _matched(fallen, [*own, *_built_in(fallen)], seconds, seed)
    ways = [way for way in ways if not way.is_action or way.cost < _UNLIKE] or ways
    ways.sort(key=lambda way: (not way.is_action, way.cost))
    laid = (_laid(fallen, way) for way in _each_route(ways, fallen.site.is_plain))
    ways = [_moved_clear(fallen, way) for way in laid]
    ways.sort(key=lambda way: (not way.is_action, way.cost))
    for way in (*ways_down(fallen), *_each_route(ways, True)):
        yield _entered(fallen, way)


def _each_route(ways: list[Way], is_one_side_enough: bool) -> list[Way]:
    keys = [(way.route.name, way.side * (not is_one_side_enough)) for way in ways]
    return [way for place, way in enumerate(ways) if keys.index(keys[place]) == place]


def _routes(anatomy: Anatomy) -> tuple[Route, ...]:
    if is_upright(anatomy):
        return FROM_THE_FLOOR
    hips, head = anatomy.rest.position[[0, anatomy.head]]
    has_level_back = len(anatomy.legs) == 2 and head[0] - hips[0] > (head[2] - hips[2]) / 2
    return (ON_TWO_LEGS,) * bool(has_level_back) + (ON_FOUR_LEGS,) * (len(anatomy.legs) == 4)


def _built_in(fallen: Fallen) -> Iterator[Way]:
    routes = _routes(fallen.anatomy)
    postures = tuple(dict.fromkeys(p._replace(time=0) for route in routes for p in route.postures))
    for side in (1, -1) if routes else ():
        every, seen = recall(posed, fallen.physique, postures, side), set()
        for route in routes:
            times = np.array([posture.time for posture in route.postures])
            keys = every[[postures.index(posture._replace(time=0)) for posture in route.postures]]
            for entry in (entry for entry in route.entries if route.postures[entry:] not in seen):
                seen.add(route.postures[entry:])
                entered = route._replace(detour=route.detour * (not entry))
                yield Way(entered, times[entry:], keys[entry:], side, entry)


def _acted(physique: Physique, action: Pose, fps: float) -> Way:
    keys = to_joints(physique.bodies, action)
    keys.position[:, 0, 2] -= physique.bottom(action[-1]) - physique.skin
    times = np.arange(1 - len(keys), 1) / fps / beat(physique)
    return Way(Route("action", (), (), (), poised=0.0), times, keys)


def _matched(fallen: Fallen, ways: list[Way], seconds: float, seed: str) -> list[Way]:
    """The `ways`, each with a cost by how its first key suits the fallen body, and by luck."""
    physique = fallen.physique
    firsts = to_world(physique.bodies, Pose.join([way.keys[:1] for way in ways]))
    rises = (physique.centre(firsts)[:, 2] - fallen.height) / physique.size
    costs = _BACK_DOWN * (-rises - 0.01).clip(0) + _UNBORNE * (rises - _EASY_RISE).clip(0)
    costs += max(fallen.site.perch, 0) / physique.size
    hurry = np.interp(seconds / beat(physique), (_BRISK, _WEARY), (1, -1)) if seconds else 0.0

    @cache
    def luck(of: str | int) -> float:
        return _LUCK * random.Random(f"{seed} {of}").random()

    def weighed(way: Way, unlike: float, cost: float) -> Way:
        cost += luck(way.route.name) + 0.3 * luck(way.side)
        cost += _DETOUR * way.route.detour - _HURRY * hurry * way.route.haste
        return replace(way, cost=float(unlike + cost * (not way.is_action)))

    return list(map(weighed, ways, fallen.matched(firsts)[1], costs))


def _laid(fallen: Fallen, way: Way) -> Way:
    """`way`, put on the floor so that it starts as near to the fallen body as can be."""
    site, keys = fallen.site, way.keys.copy()
    move = fallen.matched(to_world(fallen.physique.bodies, keys[:1]))[0]
    heights = keys.position[:, 0, 2] / keys.position[-1, 0, 2]
    upright = np.clip(2 * heights - 1, 0, 1) * (len(fallen.anatomy.legs) < 4)
    keys[:, 0] = Pose(site.centre, rot.mix(site.tilt, rot.IDENTITY, upright)) @ move @ keys[:, 0]
    return replace(way, keys=keys)


def _moved_clear(fallen: Fallen, way: Way) -> Way:
    """`way`, moved to where there is room if that is worth a slide over the floor."""
    physique, site, size = fallen.physique, fallen.site, fallen.physique.size
    if site.is_plain:
        return way
    world = to_world(physique.bodies, way.keys[1 :: 1 + len(way.keys) // 12])
    places = world.apply(physique.bodies.centres)[:, physique.solid].reshape(-1, 3)
    slides = size * (_SLIDES + UP * (_SLIDES @ site.slope)[:, None])
    heights = site.in_the_way(places + slides[:, None], _FLESH * size)
    blocked = (heights / size - _UNEVEN).clip(0, _BLOCKED)
    costs = _CLUTTER * np.sqrt((blocked**2).mean(1)) + _SLIDE * rot.length(_SLIDES)
    keys, best = way.keys.copy(), int(costs.argmin())
    keys.position[:, 0] += slides[best]
    mark = way.times[0] if best else None
    return replace(way, keys=keys, mark=mark, cost=way.cost + float(costs[best]))


def _entered(fallen: Fallen, way: Way) -> Way:
    """`way`, after a first key that is the fallen body itself."""
    physique, anatomy, keys, times = fallen.physique, fallen.anatomy, way.keys.copy(), way.times
    low, high = keys.position[:2, 0, 2]
    if way.entry and way.mark is None and high > low + 0.03 * physique.size:
        # Between two postures, as high as its hips are already.
        share = np.clip((fallen.pose.position[0, 2] - low) / (high - low) + 0.15, 0, 0.7)
        keys[:1] = keys[:1].mix(keys[1:2], np.full((1, 1), share))
        times = np.append(times[0] + share * (times[1] - times[0]), times[1:])
    ends = Pose.join([to_world(physique.bodies, keys[:1]), fallen.pose[None]])
    ours, theirs = physique.outline(ends)
    apart = rot.length((ours - theirs).mean(1))
    slide = rot.length((keys.position[0, 0] - fallen.pose.position[0]) * LEVEL)
    furthest = (apart[physique.solid].max() + slide) / physique.size
    start = times[0] - _GATHER - _GATHER_PACE * furthest
    # A hand that the first pose leans on slides there: with it in the air, nothing bears the chest.
    down = [c for c in way.route.contacts if c.start <= times[0] < c.end]
    hands = {2, 3} - {c.limb for c in down} if anatomy.arms and len(anatomy.legs) == 2 else set()
    if not any(c.part in TRUNK for c in down):  # it also leans on a weapon that reaches the ground
        limbs, lows = paired(anatomy, way.side), fallen.site.gaps(ours)[0].min(1) / physique.size
        hands = {hand for hand in hands if lows[list(limbs[hand].extremity)].min() > _GROUNDED}
    lifts = [Contact("hand", hand, start, times[0]) for hand in sorted(hands)]
    is_high = any(contact.is_high for contact in way.route.contacts)
    is_up = fallen.is_half_up(physique.centre(ends)).any()
    if is_high or (len(anatomy.legs) == 2 and is_up):  # the feet step
        middle = (start + times[0]) / 2
        lifts += [Contact("toes", 1, start, middle), Contact("toes", 0, middle, times[0])]
    return replace(
        way,
        route=way.route._replace(swings=(*way.route.swings, *lifts)),
        times=np.append(start, times),
        keys=Pose.join([to_joints(physique.bodies, fallen.pose)[None], keys]),
    )
