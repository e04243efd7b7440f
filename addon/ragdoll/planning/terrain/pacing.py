"""Takes stairs and slopes at a person's stride and pace.

The route stays as it was. Shorter strides need more of them, so the clip's own steps come round
again, and whatever the clip does afterwards happens at the same place, but later.
"""

from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from ...fitting.stances import runs
from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import Array
from ..retiming import retimed
from ..smoothing import blurred
from ..standing import flattest
from ..tracks import interpolated, sampled
from ..travel.gait import Gait
from ..travel.stepping import Going, stepped
from .flights import Flight, Profile
from .walk import Walk

_LONGEST_STRIDE, _SHORTEST_STRIDE = 2.5, 0.3  # seconds and leg lengths: beyond them it is no walk
_ON_STAIRS = 0.8  # share of its cadence
_ON_TWO, _ON_FOUR = 0.35, 0.55  # and about that of its stride, on so many legs
_CLIMB = 0.7  # leg lengths that it likes to climb in a stride at most
_HIGH = 0.35  # leg lengths: it brings both feet onto each step that is higher
_GENTLE = (0.06, 0.16)  # rise over run: slopes that it starts to mind, and minds fully
_SHORTER, _SLOWER = 1.0, 0.4  # for each unit of slope: more steps, and more time for each uphill
_CHANGE_TIME = 0.12  # seconds of the clip over which its stride changes
_APPROACH = 0.7  # treads before and after a flight at which its stride has changed
_RUN_OUT = 3.0  # strides in which it gets back in step with the clip
_STRETCH = 0.1  # share by which those may be longer than the clip's
_TOES_FIRST = np.radians(28)  # by which a biped points its feet, going down stairs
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


def paced(walk: Walk) -> Walk | None:
    """The walk at its slower pace, still on the level floor. None if nothing slows it."""
    gait, count = Gait.of(walk), len(walk.motion)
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

    def blended(track: Array) -> Array:
        first, second = (interpolated(each, rows, track) for each in (earlier, later))
        return np.asarray(first + (second - first) * share[:, None])

    played = np.where(share < 0.5, earlier, later)
    character = retimed(gait.character, walk.motion, played)
    new = replace(
        gait,
        character=character,
        joints=sampled(gait.joints, earlier).mix(sampled(gait.joints, later), share[:, None]),
        stands=blended(gait.stands) > 0.5,
        lows=blended(gait.lows),
    )
    is_changed = (np.abs(strides - 1) > 1e-3) | (np.abs(extra - extra.round()) > 1e-3)
    grip = np.minimum(2 * blurred(1.0 * is_changed, _CHANGE_TIME * gait.fps), 1)
    vigour = 1 - _CALMER * np.maximum(1 - strides, 0)
    rest, feet = _mean_pose(new)
    route = sampled(gait.route, places)
    pointing = np.interp(places, rows, _TOES_FIRST * profile.descends(gait.gone))
    pointing = blurred(pointing, _CHANGE_TIME * gait.fps) * (len(walk.legs) == 2)
    going = Going(route, strides, vigour, grip, rest, feet, np.zeros((count, 3)), pointing * grip)
    motion, stands = stepped(new, going)
    return replace(walk, character=replace(character, motion=motion), motion=motion, stands=stands)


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
        lead, trail = (first - own[0]) / before, (last - own[-1]) / after
        laps = [lead, *range(len(own)), len(own) - 1 + trail]
        if first <= own[0]:
            bouts.append(_Bout(rows, np.array(laps)))
    return bouts


def _extra_strides(gait: Gait, bout: _Bout, rows: Array, profile: Profile) -> tuple[Array, Array]:
    """For the `rows` of a bout: the strides added so far, and the share of the clip's cadence."""
    gone, laps, width = gait.gone[rows], bout.lap_at(rows), _CHANGE_TIME * gait.fps
    stride = float(np.percentile(np.diff(gait.gone[bout.rows[1:-1]]), 80))
    flights = [f for f in profile.flights(stride) if f.lies_within(gone[0], gone[-1])]
    slopes = profile.slopes(gone, stride, flights)
    slopes *= ease(np.abs(slopes), *_GENTLE)
    gains = np.gradient(laps) * _SHORTER * np.abs(slopes)
    cadence = 1 / (1 + _SLOWER * slopes.clip(0))
    half = gait.body / 2
    for flight in flights:
        margin = half + _APPROACH * flight.tread
        is_on = (gone > flight.edges[0] - margin) & (gone < flight.edges[-1] + margin)
        wanted = flight.treads_at(gone) / _treads_a_stride(gait, flight, stride)
        gains[is_on], cadence[is_on] = np.gradient(wanted - laps)[is_on], _ON_STAIRS
    gains = blurred(gains, width)
    extra, busy = np.cumsum(gains) - gains[0], runs(np.abs(gains) > 1e-5)
    for span, following in zip_longest(busy, busy[1:]):
        free = laps[0]
        for flight in (f for f in flights if f.lies_within(gone[span[0]], gone[span[-1]])):
            # The stride before it is adjusted, so that each foot meets the middle of a tread.
            first, free = np.interp(flight.edges[[0, -1]] + (-half, half), gone, laps)
            late = _off_the_treads(gait, bout, flight, gone, laps + extra)
            start = max(first - 1.1, laps[0])
            extra += late / _treads_a_stride(gait, flight, stride) * ease(laps, start, start + 1)
        # It gets back in step with the clip, by the time that it stops walking.
        end = laps[span[-1]] + _RUN_OUT
        if following is None and rows[-1] < len(gait.gone) - 1:
            end = min(end, laps[-1] - 0.5)
        if following is None or laps[following.start] > end:
            start = max(end - _RUN_OUT, min(free, end - 0.75))
            done = extra[-1 if following is None else following.start - 1]
            saved = _STRETCH * (end - start)
            extra += (np.ceil(done - saved) - done) * ease(laps, start, end)
    return extra, blurred(cadence, 2 * width)


def _treads_a_stride(gait: Gait, flight: Flight, stride: float) -> int:
    """A walker takes a tread with each step, a runner two, and short legs two steps for each."""
    treads, most = stride / flight.tread, max(int(_CLIMB * gait.length / flight.riser), 1)
    if len(gait.anatomy.legs) > 2:
        return int(np.clip(round(_ON_FOUR * treads), 1, most))
    if (1 + _STRETCH) * treads < 2 or flight.riser > _HIGH * gait.length:
        return 1
    return 2 * max(min(round(_ON_TWO * treads / 2), most // 2), 1)


def _off_the_treads(gait: Gait, bout: _Bout, flight: Flight, gone: Array, laps: Array) -> float:
    """By what share of a tread the feet would land beyond the middles, at these `laps`."""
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
    # It would rather shorten a stride than lengthen one.
    return float((np.angle(np.sum(misses)) / (2 * np.pi) + 0.25) % 1 - 0.25)


def _sources(bouts: list[_Bout], places: Array, extra: Array) -> tuple[Array, Array, Array]:
    """The rows before and after `places` that are `extra` strides on, and the second's share."""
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
        foot = leg.end_in(gait.poses)
        flat = flattest(gait.character, leg, gait.poses, gait.stands[:, index], gait.fps)
        feet[:, index] = Pose(blurred(foot.position, width), foot.rotation[flat])
        toes = list(leg.extremity[1:])
        rest.rotation[:, toes] = gait.joints.rotation[flat, toes]
    return rest, feet
