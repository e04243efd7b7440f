"""Takes stairs and slopes at a person's stride and pace.

The route stays as it was. Shorter strides need more of them, so the clip's own steps come round
again, and whatever the clip does afterwards happens at the same place, but later.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.shot import Character
from ..retiming import retimed
from ..smoothing import blurred
from ..travel.gait import Gait
from ..travel.stepping import Going, sampled, stepped
from .flights import Flight, Profile
from .walk import Walk

_LONGEST_STRIDE, _SHORTEST_STRIDE = 2.5, 0.3  # seconds and leg lengths: beyond them it is no walk
_ON_STAIRS = 0.8  # share of its cadence
_GENTLE = (0.06, 0.16)  # rise over run: slopes that it starts to mind, and minds fully
_SHORTER, _SLOWER = 1.0, 0.4  # for each unit of slope: more steps, and more time for each uphill
_CHANGE_TIME = 0.12  # seconds of the clip over which its stride changes
_RUN_OUT, _STRETCH = 3.0, 0.35  # strides in which it gets back in step, and how many it may save
_CALMER = 0.9  # share of a shorter stride by which its arms and feet swing less


@dataclass(frozen=True)
class _Bout:
    """An unbroken stretch of walking."""

    rows: Array  # (marks,): its first row, those on which one foot lands, and its last
    laps: Array  # (marks,): strides gone at each

    def lap_at(self, rows: Array) -> Array:
        return np.interp(rows, self.rows, self.laps)

    def row_at(self, laps: Array) -> Array:
        return np.interp(laps, self.laps, self.rows)


def paced(walk: Walk) -> Character | None:
    """Its character with another motion, still on the level floor. None if nothing slows it."""
    character, count = replace(walk.character, motion=walk.motion), len(walk.motion)
    gait = Gait.of(character, walk.anatomy, walk.fps, walk.stands, walk.floor)
    if not (bouts := _bouts(gait)):
        return None
    profile, rows = Profile.along(walk, gait), np.arange(count)
    extra, cadence, strides = np.zeros(count), np.ones(count), np.ones(count)
    for bout in bouts:
        own = np.arange(int(bout.rows[0]), int(bout.rows[-1]) + 1)
        extra[own], cadence[own] = _extra_strides(gait, bout, own, profile)
        laps = np.gradient(bout.lap_at(own))
        strides[own] = laps / np.maximum(laps + np.gradient(extra[own]), laps / 1.25)
    if not extra.any():
        return None
    # The time that it takes from row to row, which is never less than the clip's.
    spans = np.maximum(1 / (strides * cadence), 1)
    places = np.interp(rows, np.append(0, np.cumsum((spans[1:] + spans[:-1]) / 2)), rows)
    extra, strides = np.interp(places, rows, extra), np.interp(places, rows, strides)
    earlier, later, share = _sources(bouts, places, extra)

    stands = [np.interp(each, rows, own) for each in (earlier, later) for own in gait.stands.T]
    stands_before, stands_after = np.reshape(stands, (2, -1, count))
    played = np.where(share < 0.5, earlier, later)
    character = retimed(character, character.motion, played)
    new = replace(
        gait,
        character=character,
        joints=sampled(gait.joints, earlier).mix(sampled(gait.joints, later), share[:, None]),
        stands=(stands_before + (stands_after - stands_before) * share).T > 0.5,
    )
    is_changed = (np.abs(strides - 1) > 1e-3) | (np.abs(extra - extra.round()) > 1e-3)
    grip = np.minimum(2 * blurred(1.0 * is_changed, _CHANGE_TIME * gait.fps), 1)
    vigour = 1 - _CALMER * np.maximum(1 - strides, 0)
    rest, feet = _mean_pose(new)
    route = sampled(gait.route, places)
    motion = stepped(new, Going(route, strides, vigour, grip, rest, feet, np.zeros((count, 3))))
    return replace(character, motion=motion)


def _bouts(gait: Gait) -> list[_Bout]:
    count, bouts = len(gait.stands), list[_Bout]()
    landings = (np.flatnonzero(own[1:] & ~own[:-1]) + 1 for own in gait.stands.T)
    marks = max(landings, key=len)
    is_stride = np.diff(marks) < _LONGEST_STRIDE * gait.fps
    for run in runs(is_stride & (np.diff(gait.gone[marks]) > _SHORTEST_STRIDE * gait.length)):
        own = marks[run.start : run.stop + 1]
        before, after = own[1] - own[0], own[-1] - own[-2]
        # It reaches a stride beyond these landings, or on to an end of the clip that is that near.
        first = own[0] - before if own[0] > 1.2 * before else 0
        last = own[-1] + after if count - own[-1] > 1.2 * after else count - 1
        first = max(first, int(bouts[-1].rows[-1]) + 1 if bouts else 0)
        rows = np.array([first, *own, last])
        laps = [
            (first - own[0]) / before,
            *range(len(own)),
            len(own) - 1 + (last - own[-1]) / after,
        ]
        if first <= own[0]:
            bouts.append(_Bout(rows, np.array(laps)))
    return bouts


def _extra_strides(gait: Gait, bout: _Bout, rows: Array, profile: Profile) -> tuple[Array, Array]:
    """On the `rows` of a bout: how many more strides it has taken, and its share of the cadence."""
    gone, laps, width = gait.gone[rows], bout.lap_at(rows), _CHANGE_TIME * gait.fps
    stride = float(np.median(np.diff(gait.gone[bout.rows[1:-1]])))
    slopes = profile.slopes(gone, stride)
    slopes *= ease(np.abs(slopes), *_GENTLE)
    gains, cadence = (
        np.gradient(laps) * _SHORTER * np.abs(slopes),
        1 / (1 + _SLOWER * slopes.clip(0)),
    )
    flights = [
        f for f in profile.flights(stride) if f.edges[-1] > gone[0] and f.edges[0] < gone[-1]
    ]
    half = np.ptp(gait.poses.position[0, [leg.hip for leg in gait.anatomy.legs], 0]) / 2
    for flight in flights:
        margin = half + flight.tread
        is_on = (gone > flight.edges[0] - 1.5 * margin) & (gone < flight.edges[-1] + margin)
        treads = flight.treads_at(gone) / _treads_a_stride(gait, flight, stride)
        gains[is_on], cadence[is_on] = np.gradient(treads - laps)[is_on], _ON_STAIRS
    gains = blurred(gains, width)
    extra, busy = np.cumsum(gains) - gains[0], runs(np.abs(gains) > 1e-5)
    for span, following in zip(busy, [*busy[1:], None], strict=False):
        for flight in (
            f for f in flights if f.edges[0] <= gone[span[-1]] and f.edges[-1] >= gone[span[0]]
        ):
            start = max(np.interp(flight.edges[0] - half, gone, laps) - 1.25, laps[0])
            late = _off_the_treads(gait, bout, flight, gone, laps + extra)
            extra += late / _treads_a_stride(gait, flight, stride) * ease(laps, start, start + 1)
        # Back in step with the clip, by the time that it stops walking.
        end = laps[span[-1]] + _RUN_OUT
        if following is None and rows[-1] < len(gait.gone) - 1:
            end = min(end, laps[-1] - 0.5)
        if following is None or laps[following.start] > end:
            done = extra[-1 if following is None else following.start - 1]
            ramp = ease(laps, max(end - _RUN_OUT, laps[0]), end)
            extra += (np.ceil(done - _STRETCH) - done) * ramp
    return extra, blurred(cadence, 2 * width)


def _treads_a_stride(gait: Gait, flight: Flight, stride: float) -> int:
    """A walker takes a tread with each step, a runner two, and short legs two steps for each."""
    most = max(int(0.9 * gait.length / flight.riser), 1)
    if len(gait.anatomy.legs) > 2:
        return int(np.clip(round(0.6 * stride / flight.tread), 1, max(most * 2 // 3, 1)))
    if 2 * flight.tread > 1.1 * stride or most < 2:
        return 1
    return 2 * int(np.clip(round(0.22 * stride / flight.tread), 1, most // 2))


def _off_the_treads(gait: Gait, bout: _Bout, flight: Flight, gone: Array, laps: Array) -> float:
    """By what share of a tread its feet would land beyond the middles, at these `laps`."""
    misses = []
    for sole, stands in zip(gait.soles, gait.stands.T, strict=True):
        whole = [r for r in runs(stands) if bout.rows[0] < r.start and r.stop <= bout.rows[-1]]
        for middle in [(rows.start + rows[-1]) // 2 for rows in whole[len(whole) // 2 :][:1]]:
            way = rot.unit(np.gradient(gait.route.position, axis=0)[middle])
            along = sole[middle] @ rot.rotate(rot.inverse(gait.route.rotation[middle]), way)
            phase = bout.lap_at(np.array(middle)) % 1
            steps = np.arange(np.ceil(laps[0] - phase), laps[-1] - phase) + phase
            places = np.interp(steps, laps, gone) + (along.min() + along.max()) / 2
            places = places[(places > flight.edges[0]) & (places < flight.edges[-1])]
            misses += list(np.exp(2j * np.pi * (flight.treads_at(places) - 0.5)))
    return float(np.angle(np.sum(misses)) / (2 * np.pi))


def _sources(bouts: list[_Bout], places: Array, extra: Array) -> tuple[Array, Array, Array]:
    """The rows just before and after `places` that are `extra` strides on, and the second's share."""
    earlier, later, share = places.copy(), places.copy(), np.zeros(len(places))
    for bout in bouts:
        own = (places >= bout.rows[0]) & (places <= bout.rows[-1])
        own &= np.abs(extra - extra.round()) > 1e-6
        part = extra[own] % 1
        laps = bout.lap_at(places[own]) + part
        earlier[own], later[own] = bout.row_at(laps - 1), bout.row_at(laps)
        before = ease(part) * ease(laps - 1 - bout.laps[0], 0, 0.25)
        after = ease(1 - part) * ease(bout.laps[-1] - laps, 0, 0.25)
        share[own] = (after + 1e-9 * (1 - part)) / (before + after + 1e-9)
    return earlier, later, share


def _mean_pose(gait: Gait) -> tuple[Pose, Pose]:
    """What is left of a gait without its swing: the joints, and the feet flat on the floor."""
    width, count = min(gait.period, _LONGEST_STRIDE * gait.fps) / 2, len(gait.joints)
    turns = rot.unit(blurred(rot.without_flips(gait.joints.rotation), width))
    rest = Pose(blurred(gait.joints.position, width), turns)
    feet = Pose.identity(count, len(gait.anatomy.legs))
    for index, leg in enumerate(gait.anatomy.legs):
        foot, sole = leg.end_in(gait.poses), gait.poses[:, leg.foot, None].apply(leg.sole)
        flattest = int(
            (np.ptp(sole[..., 2], axis=1) + gait.length * ~gait.stands[:, index]).argmin()
        )
        feet[:, index] = Pose(blurred(foot.position, width), foot.rotation[flattest])
        toes = list(leg.extremity[1:])
        rest.rotation[:, toes] = gait.joints.rotation[flattest, toes]
    return rest, feet
