"""Judges a whole clip, and mends it: from cut to cut, and a few seconds at a time."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ....progress import portion
from ...fitting.ragdoll import admitting
from ...fitting.stances import runs
from ...geometry.ground import Ground
from ...maths import rotation as rot
from ...maths.easing import at_times, ease
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.joint_space import to_joints, to_world
from ...model.pops import far_leaps, leaps
from ...model.shot import Character
from ...model.verdict import Verdict
from ..optimiser.trial import changed
from ..retiming import retimed
from ..smoothing import covering
from ..tracks import sampled
from .flights import arcs, retiming
from .footing import Footing
from .judging import faults_of, unseen
from .problem import RATE, solved
from .stretch import Stretch
from .wishes import Wishes

_WINDOW, _OVERLAP = 270, 40  # rows that are solved together, and of those again with the next
_FEWEST = 5  # rows
_OWN_RATE = (20.0, 40.0)  # frames a second, between which each is a row
_LAP = 1.2  # seconds of a loop that are added before and after
_LONGEST_FLIGHT = 2.5  # seconds: any longer, and it flies or swims
_UNMENDED = 1.5  # times the unseen force that shows, if that is also over half of what it was
# Sizes by which its centre is moved in all, and over its feet; and its bodies about that.
_WILD, _WILD_LEAN, _WILD_POSE = 1.0, 0.17, 0.25
_WILD_TURN = 1.2  # radians by which its root is turned
_MOMENT = 0.1  # seconds for which that may go unnoticed
_AROUND = 0.3  # seconds that are left alone too, beside what cannot be mended


def mended(
    character: Character, wishes: Wishes, ground: Ground, gravity: Array, seconds: Array
) -> Generator[float, None, Character]:
    """The character with its motion mended and a `verdict`. `seconds` are the frames' times."""
    count, frames = len(seconds), np.arange(len(seconds))
    cuts = np.flatnonzero(far_leaps(character) | (leaps(character) > 0)) + 1
    spans = [range(*ends) for ends in pairwise([0, *cuts.tolist(), count])]
    gravity, is_loop = np.broadcast_to(gravity, (count, 3)), character.loop and not len(cuts)
    parts = [_Part.of(span, seconds, is_loop) for span in spans if len(span) >= _FEWEST]
    parts = [part for part in parts if len(part.rows) >= _FEWEST]

    faults, bodies, flies = np.zeros((3, count), int)
    for part in parts:
        whole = part.stretch(character, wishes, ground, gravity)
        found = np.zeros((3, len(whole)), int)
        for rows, new in _windows(len(whole)):
            footing = Footing.of(whole.part(rows))
            found[:, rows[new:]] = np.array([*faults_of(footing), footing.flies])[:, new:]
            yield 0.0
        faults[part.span], bodies[part.span], flies[part.span] = found[:, part.nearest]
    centres, flies = character.centre(character.motion), flies > 0
    thrown = arcs(centres, flies, seconds, gravity)

    if (shares := wishes.amount * wishes.keeps_height).any():
        is_fixed = wishes.keeps_pose | (wishes.amount == 0) | wishes.exact.any(1)
        is_fixed[np.append(cuts, cuts - 1)] = True
        shown = retiming(centres[:, 2], flies, seconds, -gravity[:, 2], shares, is_fixed)
        if np.abs(shown - frames).max() > 1e-6:
            joints = sampled(to_joints(character.bodies, character.motion), shown)
            character = retimed(character, to_world(character.bodies, joints), shown)
            wishes = replace(wishes.at(np.round(shown).astype(int)), keeps_pose=wishes.keeps_pose)

    motion, failed = character.motion.copy(), np.zeros(count, bool)
    for part in (part for part in parts if wishes.amount[part.span].any()):
        whole, span = part.stretch(character, wishes, ground, gravity), part.span
        change, is_left = yield from portion(_change(whole), span.start / count, span.stop / count)
        failed[span] = is_left[part.nearest] & (wishes.amount[span] > 0)
        shares = (wishes.amount * ~(wishes.keeps_pose | failed))[span]
        change = part.on_frames(change, character) * shares[:, None]
        physique = whole.part(frames[:1]).physique
        joints = changed(physique, to_joints(character.bodies, motion[span]), change)
        moved = np.array(span)[shares > 0]
        motion[moved] = to_world(character.bodies, joints[shares > 0])
    verdict = Verdict(faults, bodies, centres, thrown, wishes.amount * ~failed, failed)
    if not wishes.amount.any():
        return replace(character, verdict=verdict)
    admitted = admitting(character.bodies, motion)
    return replace(character, bodies=admitted, motion=motion, verdict=verdict)


@dataclass(frozen=True)
class _Part:
    """The frames from one cut to the next, and the rows that stand for them."""

    span: range
    rate: float
    rows: Array  # the frame of each, or a fraction, evenly spread in time
    lead: int  # rows of a loop's other laps, before and after those

    @classmethod
    def of(cls, span: range, seconds: Array, is_loop: bool) -> "_Part":
        times = seconds[span] - seconds[span.start]
        rate = (len(span) - 1) / times[-1]
        steps = len(span) - 1 if _OWN_RATE[0] < rate < _OWN_RATE[1] else round(times[-1] * RATE)
        rows = np.interp(np.linspace(0, times[-1], steps + 1), times, span).round(6)
        return cls(span, steps / times[-1], rows, round(_LAP * RATE) * is_loop)

    @property
    def places(self) -> Array:
        """(frames,): the row on which each frame lies, or a fraction."""
        return self.lead + np.interp(self.span, self.rows, np.arange(len(self.rows)))

    @property
    def nearest(self) -> Array:
        return np.round(self.places).astype(int)

    def stretch(
        self, character: Character, wishes: Wishes, ground: Ground, gravity: Array
    ) -> Stretch:
        own = to_joints(character.bodies, character.motion[self.span])
        rows, period = self.rows, len(self.rows) - 1
        joints = sampled(own, rows - self.span.start)
        if self.lead:
            laps, within = np.divmod(np.arange(-self.lead, period + 1 + self.lead), period)
            joints, rows, lap = joints[within], rows[within], _lap(character).matrix()
            carry = np.array([np.linalg.matrix_power(lap, count) for count in laps.tolist()])
            joints[:, 0] = Pose.of(carry) @ joints[:, 0]
        frames = np.round(rows).astype(int)
        at = wishes.at(frames)
        # A kept pose may fall between two rows.
        kept = np.isin(range(len(frames)), self.nearest[wishes.keeps_pose[self.span]])
        at = replace(at, keeps_pose=at.keeps_pose | kept)
        return Stretch(character, ground, self.rate, frames, joints, at, gravity[frames])

    def on_frames(self, change: Array, character: Character) -> Array:
        """`change` for each frame. A loop's end fades into the lap before it, to close the seam."""
        if self.lead:
            period, change = len(self.rows) - 1, change.copy()
            fade = min(self.lead // 2, period)
            before = change[self.lead - fade : self.lead + 2].copy()
            turn = _lap(character).rotation
            before[:, :6] = rot.rotate(turn, before[:, :6].reshape(-1, 3)).reshape(-1, 6)
            end = change[self.lead + period - fade : self.lead + period + 2]
            end += (before - end) * ease(np.arange(fade + 2) / fade)[:, None]
        return at_times(change, self.places)


def _lap(character: Character) -> Pose:
    """How the world carries a loop from one lap to the next."""
    return character.motion[-1, 0] @ character.motion[0, 0].inverse()


def _windows(count: int) -> Iterator[tuple[Array, int]]:
    """Rows to work on together, and how many of the first of them are settled already."""
    pieces = max(int(np.ceil((count - _OVERLAP) / (_WINDOW - _OVERLAP))), 1)
    for start, stop in pairwise(np.linspace(0, max(count - _OVERLAP, 0), pieces + 1).astype(int)):
        settled = min(start, _FEWEST)
        yield np.arange(start - settled, min(stop + _OVERLAP, count)), settled


def _change(whole: Stretch) -> Generator[float, None, tuple[Array, Array]]:
    """The change (rows, freedoms), and the rows that are left as they were."""
    change = np.zeros((len(whole), len(whole.part(np.arange(1)).physique.freedoms)))
    is_left = whole.wishes.amount == 0
    for rows, settled in _windows(len(whole)):
        footing, start = Footing.of(whole.part(rows)), change[rows[:settled]]
        last = rows[-1] + 1 - _OVERLAP * (rows[-1] + 1 < len(whole))
        done = rows[settled] / len(whole), last / len(whole)
        is_on = ~is_left[rows]
        for flight in runs(footing.flies):
            is_on[flight] &= len(flight) < min(_LONGEST_FLIGHT * whole.rate, len(rows))
        found = np.zeros(change[rows].shape)
        for is_last in (False, False, True):
            if not is_on[settled:].any():
                break
            found = yield from portion(solved(footing, is_on, start), *done)
            if not (is_bad := _is_bad(footing, found, is_on)).any():
                break
            is_on &= ~(is_bad | is_last)
        change[rows[settled:]] = (found * is_on[:, None])[settled:]
        is_left[rows[settled:]] = ~is_on[settled:]
    return change, is_left


def _is_bad(footing: Footing, change: Array, is_on: Array) -> Array:
    """(rows,): where the motion is still impossible, or is no longer the animator's clip."""
    stretch, physique = footing.stretch, footing.stretch.physique
    world = to_world(physique.bodies, changed(physique, stretch.joints, change))
    moves = (world.position - stretch.world.position) / physique.size
    shift = physique.shares @ moves
    reach = round(_AROUND * stretch.rate)

    def widened(flags: Array) -> Array:
        return np.asarray(np.convolve(flags, np.ones(2 * reach + 1))[reach:-reach] > 0)

    stands = footing.touches / np.maximum(footing.touches.sum(1, keepdims=True), 1)
    leans = rot.length((shift - (stands[:, None] @ moves)[:, 0]) * rot.LEVEL)
    leans *= ~widened(footing.flies)
    is_wild = (rot.length(shift) > _WILD) | (leans > _WILD_LEAN)
    is_wild |= rot.length(change[:, 3:6]) > _WILD_TURN
    is_wild |= rot.length(moves - shift[:, None]).mean(1) > _WILD_POSE
    before, after = (unseen(footing, each)[1] for each in (0 * change, change))
    is_unmended = after > np.maximum(_UNMENDED, covering(before, reach) / 2)
    for run in runs(is_unmended):
        is_unmended[run] = len(run) > _MOMENT * stretch.rate
    is_bad = is_wild | (is_unmended & ~widened(~is_on))
    for flight in runs(footing.flies):
        is_bad[flight] = is_bad[flight].any()
    return np.asarray(widened(is_bad & is_on) & is_on)
