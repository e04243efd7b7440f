"""Which linked chains are neighbours, and where they are sewn together."""

from dataclasses import replace

import numpy as np

from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import Array
from ..model.cloth import Seams
from ..model.shot import Character

_REACH = 0.05  # sizes between the skins of two bodies that are still neighbours
_BETWEEN = 0.9  # a chain is between two others if it is this much nearer to both
_ABREAST = 0.7  # the greatest cosine between a chain and the way to its neighbour


def sew(character: Character, rest: Pose, links: Array, gaps: Array) -> Seams:
    """The seams between linked chains. `links` (bodies,) are 0 to 1, and `gaps` are at `rest`."""
    bodies = character.bodies
    centres, pairs = rest.apply(bodies.centres), set()
    for one, other in _neighbours(character, rest, links > 0):
        apart = rot.length(centres[one, None] - centres[other])
        pairs |= {*zip(one, other[apart.argmin(1)], strict=True)}
        pairs |= {*zip(one[apart.argmin(0)], other, strict=True)}
    near = sorted(pair for pair in pairs if gaps[pair] < _REACH * character.size)
    sewn = np.array(near, int).reshape(-1, 2)
    # Between their far ends. Held by the edges, two panels cannot swing open like doors.
    middles = rest.apply(2 * bodies.centres)[sewn].mean(1, keepdims=True)
    points = rest[sewn].inverse().apply(middles)
    arms, least = points - bodies.centres[sewn], np.linalg.eigvalsh(bodies.inertias)[:, 0]
    lightness = (1 / bodies.masses[sewn] + rot.dot(arms, arms) / least[sewn]).sum(1)
    seams = Seams(sewn, points, np.zeros(len(sewn)), links[sewn].min(1) ** 2 / lightness)
    return replace(seams, slack=seams.lengths(character.motion).max(0))


def lapped(character: Character, rest: Pose, seams: Seams) -> Character:
    """Extend each linked shape to its neighbour's middle, so that a stretched seam has no gap."""
    shapes, centres = list(character.shapes), rest.apply(character.bodies.centres)
    for body, other in np.concatenate([seams.bodies, seams.bodies[:, ::-1]]).tolist():
        if (shape := shapes[body]).kind != "HULL":
            continue
        own, back = character.shapes[body], (rest[body] @ shape.pose).inverse()
        along = rot.rotate(rot.inverse(shape.pose.rotation), np.array([0.0, 1, 0]))
        way = back.apply(centres[other])
        way[own.size.argmin()] *= own.size.min() / np.median(own.size)  # a sheet stays flat
        way = rot.unit(way - along * (way @ along))
        points = shape.points + np.maximum(own.points @ way, 0)[:, None] * way
        shapes[body] = replace(shape, points=points, size=np.abs(points).max(0))
    return replace(character, shapes=tuple(shapes))


def _neighbours(character: Character, rest: Pose, is_linked: Array) -> list[tuple[Array, Array]]:
    """Pairs of chains with no third between them: a ring for a skirt, a row for a cape."""
    bodies = character.bodies
    below = bodies.carried() & is_linked
    tops = np.flatnonzero(is_linked & (below[is_linked].sum(0) == 1))
    chains = [np.flatnonzero(below[top]) for top in tops]
    starts = rest.position[tops]
    middles = np.array([rest.apply(bodies.centres)[c].mean(0) for c in chains]).reshape(-1, 3)
    along, ways = rot.unit(middles - starts), rot.unit(starts[:, None] - starts)
    is_abreast = np.abs(rot.dot(ways, along[:, None])) < _ABREAST
    apart = np.where(is_abreast & is_abreast.T, rot.length(middles[:, None] - middles), np.inf)
    detours = np.maximum(apart[:, None], apart).min(2, initial=np.inf)
    are_next = np.isfinite(apart) & (detours >= _BETWEEN * apart)
    return [(chains[a], chains[b]) for a, b in np.argwhere(np.triu(are_next, 1))]
