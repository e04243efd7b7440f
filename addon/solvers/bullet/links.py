"""Carries out the Commands' links.

Blender has no rope, tells no constraint's force, and fixes a constraint when its world is built. So
the links' forces are worked out here, in each step, and the motors deliver them as they do a hit's.
"""

from typing import NamedTuple

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command
from ...ragdoll.model.holds import Link
from .muscles import Muscles

_ROUNDS = 12  # of finding which ropes and limits are taut
_STEADYINGS = 5  # of damping what is whipped about, which raises the tension
_GIVE = 1e-4  # share of its own softness that each row gains, so that two hands can share a prop


class _Rows(NamedTuple):
    """The force or the torque of one link, or the limits of one character."""

    effects: Array  # (rows, all the characters' rows): how fast its two ends part
    speed: Array  # at which they should
    limit: float
    is_one_way: bool = False
    ends: tuple[tuple[int, int, Array], ...] = ()  # of a force: characters, bodies and points


def pull_links(cast: list[Muscles], commands: list[Command], row: int, step: float) -> None:
    """Change what the `cast` plans for the step after `row`."""
    links = [(holder, link) for holder, command in enumerate(commands) for link in command.links]
    if not links:
        return
    for holder, link in links:
        if link.lift is not None:
            own, centre = cast[holder], cast[link.other].dynamics.centres[link.other_body]
            own.add_force(link.lift[row] @ own.dynamics.jacobian(link.body, centre))
    starts = np.cumsum([0, *(muscles.planned.size for muscles in cast)])
    spans = list(map(slice, starts, starts[1:]))
    parts = [part for holder, link in links for part in _rows(cast, spans, holder, link, row, step)]
    members = {each for holder, link in links for each in (holder, link.other) if each >= 0}
    linked = [(cast[each], spans[each]) for each in sorted(members)]
    parts += [_stops(muscles, span, starts[-1], step) for muscles, span in linked]
    effects = np.concatenate([part.effects for part in parts])
    speeds, firsts = (
        np.concatenate([p.speed for p in parts]),
        np.cumsum([len(p.speed) for p in parts]),
    )
    for _ in range(_STEADYINGS):
        softness = sum(effects[:, span] @ m.response(effects[:, span].T) for m, span in linked)
        missing = speeds - effects @ np.concatenate([muscles.planned.ravel() for muscles in cast])
        forces = _forces(np.asarray(softness), missing, parts)
        steadied = [
            cast[who].steady(body, point, float(np.linalg.norm(force)))
            for part, force in zip(parts, np.split(forces, firsts[:-1]), strict=True)
            for who, body, point in part.ends
        ]
        if not any(steadied):
            break
    for muscles, span in linked:
        muscles.add_force(forces @ effects[:, span])


def _rows(
    cast: list[Muscles], spans: list[slice], holder: int, link: Link, row: int, step: float
) -> list[_Rows]:
    effects, ends, pulled = np.zeros((6, spans[-1].stop)), [], []
    sides = (holder, link.body, link.grip, 1), (link.other, link.other_body, link.place, -1)
    for who, body, track, sign in sides:
        end: Pose = track[row : row + 2]
        if who >= 0:
            point = cast[who].world[body].apply(end.position[0])
            effects[:, spans[who]] += sign * cast[who].dynamics.jacobian(body, point)
            pulled.append((who, body, point))
            end = cast[who].pose(row)[body] @ end  # as it is shown, without Bullet's give
        ends.append(end)
    gap, later = ends[0].position - ends[1].position
    drift = (later - gap) / step
    if link.length:
        along, slack = rot.unit(gap)[None], link.length - rot.length(gap)[None]
        allowed = link.closing(slack, step)
        return [_Rows(-along @ effects[:3], along @ drift - allowed, link.force, True, (*pulled,))]
    parts = [_Rows(effects[:3], -drift - link.closing(gap, step), link.force, ends=(*pulled,))]
    if link.torque:
        turn = rot.to_vector(rot.multiply(ends[0].rotation[0], rot.inverse(ends[1].rotation[0])))
        parts.append(_Rows(effects[3:], -link.closing(turn, step), link.torque))
    return parts


def _stops(muscles: Muscles, span: slice, width: int, step: float) -> _Rows:
    """Its joints' limits. Without them, a straight arm would be taken to give way."""
    own, gaps = muscles.near_limits()
    effects = np.zeros((len(own), width))
    effects[:, span] = own
    return _Rows(effects, -np.maximum(gaps, 0) / step, np.inf, is_one_way=True)


def _forces(softness: Array, missing: Array, parts: list[_Rows]) -> Array:
    """Those that make up the `missing` speeds. One that is out of bounds is kept at its bound."""
    groups = np.repeat(np.arange(len(parts)), [len(part.speed) for part in parts])
    is_one_way = np.array([part.is_one_way for part in parts])[groups]
    limits = np.array([part.limit for part in parts])[groups]
    softness = softness + np.diag(_GIVE * softness.diagonal() + 1e-15)
    capped, is_capped = np.zeros(len(groups)), np.zeros(len(groups), bool)
    is_free = ~is_one_way | (missing > 0)
    for _ in range(_ROUNDS):
        forces, left = capped.copy(), missing - softness @ capped
        forces[is_free] = np.linalg.solve(softness[is_free][:, is_free], left[is_free])
        is_wanted = np.where(is_free, forces > 0, missing > softness @ forces)
        now_free = ~is_capped & (~is_one_way | is_wanted)
        forces[is_one_way] = np.maximum(forces[is_one_way], 0)
        excess = np.sqrt(np.bincount(groups, forces**2))[groups] / limits
        forces /= np.maximum(excess, 1)
        if (now_free == is_free).all():
            if not (is_over := is_free & (excess > 1)).any():
                break
            capped[is_over], is_capped[is_over], now_free[is_over] = forces[is_over], True, False
        is_free = now_free
    return forces
