"""Ways down from a table, a crate or a bed: to its edge, feet to the floor, and up."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...maths import rotation as rot
from ...maths.limb_ik import reach
from ...maths.memory import recall
from ...maths.pose import Pose
from ...maths.rotation import LEVEL, UP, Array
from ...model.joint_space import to_world
from .postures import TRUNK, Route, is_upright, posed
from .routes import LEGS_HANGING, OFF_THE_BELLY, OVER_THE_EDGE
from .site import WAYS
from .way import Fallen, Way

# In sizes:
_HIGH = 0.17  # from anything lower it slides onto the floor, and gets up there
_FURTHEST = 0.9  # to an edge
_ROOM = np.array([0.12, 0.25, 0.4])  # beyond the edge, at which the floor is to be clear
# What counts beside the unlikeness: each size to slide or be lifted, and each radian to turn.
# A slide counts twice if it is made as it lies.
_SLIDE, _LIFT, _SWIVEL = 0.25, 0.5, 0.04
_SLIDE_PACE, _SWIVEL_PACE = 1.6, 0.35  # beats more, for each of those


def ways_down(fallen: Fallen) -> list[Way]:
    """The best way down by each route, best first, if a person lies on something high."""
    if not is_upright(fallen.anatomy) or fallen.site.perch < _HIGH * fallen.physique.size:
        return []
    if not (edges := list(_edges(fallen))):
        return []
    best = []
    for route, facing in ((OVER_THE_EDGE, 1), (LEGS_HANGING, 1), (OFF_THE_BELLY, -1)):
        keys = recall(posed, fallen.physique, route.postures, 1)
        ways = (
            _way(fallen, route, keys, entry, rim, outward, facing)
            for rim, outward in edges
            for entry in route.entries
        )
        best.append(min(ways, key=lambda way: way.cost))
    return [_feet_out(fallen, way) for way in sorted(best, key=lambda way: way.cost)]


def _edges(fallen: Fallen) -> Iterator[tuple[Array, Array]]:
    """A point of the rim and the way out, for each side of the furniture that has room."""
    site, size, anatomy = fallen.site, fallen.physique.size, fallen.anatomy
    if not site.relief:
        return
    parts = fallen.pose.apply(fallen.physique.bodies.centres)
    is_high = site.rise(parts) > site.perch / 2
    distances = rot.length(parts - parts[0]) + size * ~np.isin(range(len(parts)), anatomy.trunk)
    start = parts[np.where(is_high, distances, np.inf).argmin()]
    lines = start + WAYS[::3, None] * np.linspace(0, _FURTHEST * size, 30)[:, None]
    is_off = site.rise(lines) < site.perch / 3
    taken: list[Array] = []
    for ray in sorted(np.flatnonzero(is_off.any(1)), key=lambda ray: is_off[ray].argmax()):
        off = lines[ray, is_off[ray].argmax()]
        out, outward = site.relief.edge(site.over(off))
        rim = (off - out * outward) * LEVEL
        has_room = site.in_the_way(rim + size * _ROOM[:, None] * outward).max() < site.perch / 3
        if has_room and all(outward @ other < 0.9 for other in taken):
            taken.append(outward)
            yield rim, outward


def _way(
    fallen: Fallen, route: Route, keys: Pose, entry: int, rim: Array, outward: Array, facing: int
) -> Way:
    """The way down over one edge. `facing` is 1 to end with the back to it, and -1 to face it."""
    physique, site, size = fallen.physique, fallen.site, fallen.physique.size
    keys, postures = keys[entry:].copy(), route.postures[entry:]
    outs = np.array([posture.out for posture in postures])
    stays, hips = np.isnan(outs), fallen.pose.position[0]
    turn = rot.about_up(np.arctan2(*(facing * outward)[1::-1]))
    lies = fallen.matched(to_world(physique.bodies, keys[:1])[0])[0].rotation if stays[0] else turn
    places = np.where(stays[:, None], hips * LEVEL, rim + size * outs[:, None] * outward)
    keys[:, 0] = Pose(places, np.where(stays[:, None], lies, turn)) @ keys[:, 0]

    lows = physique.outline(to_world(physique.bodies, keys))[..., 2].min(-1)
    lying = max(c.end for c in route.contacts if c.part in TRUNK)
    is_on_top = np.array([posture.time <= lying for posture in postures])
    bearers = list(fallen.anatomy.trunk) if facing > 0 else [fallen.anatomy.chest]
    lifts = is_on_top * (site.perch - lows[:, bearers].min(1))
    keys.position[:, 0, 2] += site.floor(places) + lifts

    first = int(stays.sum())  # at the edge
    slide = float(rot.length(places[first] - hips * LEVEL)) / size
    swivel = float(rot.length(rot.to_vector(rot.between(lies, turn))))
    lift = abs(keys.position[0, 0, 2] - hips[2]) / size
    cost = fallen.unlike(to_world(physique.bodies, keys[:1])[0])
    cost += _SLIDE * slide * (1 if stays[0] else 2) + _LIFT * lift + _SWIVEL * swivel
    more = max(_SLIDE_PACE * slide + _SWIVEL_PACE * swivel - 0.4, 0) * stays[0]
    route = route.earlier(more, postures[first].time - 0.3)
    times = np.array([posture.time for posture in route.postures[entry:]])
    return Way(route, times, keys, entry=entry, cost=cost, mark=times[first])


def _feet_out(fallen: Fallen, way: Way) -> Way:
    """`way`, with the feet raised that would reach through the floor from low furniture."""
    keys = way.keys.copy()
    for leg in fallen.anatomy.legs:
        ankles = leg.end_of(keys).position
        least = fallen.site.floor(ankles) + leg.end_in(fallen.anatomy.rest).position[2]
        reach(leg, keys, ankles + np.maximum(least - ankles[:, 2], 0)[:, None] * UP)
    return replace(way, keys=keys)
