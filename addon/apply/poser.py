"""Match frame after frame, with no more of the rig and its controls than the shot needs."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from .. import settings
from ..ragdoll.maths.rotation import Array
from .controls import Control, candidates_of, find_controls, parents_first, switches
from .marks import Marks
from .matching import GOOD, Matcher
from .posing import EXACT
from .posing_rig import Channels, PosingRig, Work

# As shares of the skeleton's size.
_BEHIND = 2e-4  # 0.3 mm on a person
_NEARBY = 0.12  # 20 cm: all of a hand, or of a face


class _Match(NamedTuple):
    wanted: Array
    channels: Channels
    errors: Array


class Poser:
    """Fingers and a face mostly ride along, and have most of a rig's bones and controls.

    So a bone without a body is evaluated, and its controls are looked for, only once it is left
    behind. Until then the work is done on a copy of the rig without it.
    """

    def __init__(
        self,
        whole: PosingRig,
        marks: Marks,
        frames: Sequence[int],
        undo: ExitStack,
        is_moved_first: bool,
    ) -> None:
        """If it `is_moved_first`, the rig comes to `match` with a control off its animation."""
        self._is_moved_first = is_moved_first
        self.controls: dict[int, Control] = {}
        self._whole, self._marks, self._frames = whole, marks, frames
        self._part, self._part_undo = whole, undo.enter_context(ExitStack())
        self._candidates = candidates_of(whole, marks)
        self._heads = np.array([bone.bone.head_local for bone in whole.bones.values()])
        self._bodies = {int(i) for i in marks.bones if settings.of(whole.bones[i]).is_body}
        self._needed: set[int] = set()  # the marked bones whose controls have been looked for
        self._held: set[int] = set()  # the bones of the part
        self._examples: list[int] = []  # a frame for each state of the part's switches
        self._matcher = Matcher(whole, marks, [])
        self._last: _Match | None = None

    def match(self, frame: int, wanted: Array) -> Work[None]:
        """Take the whole rig from its animated pose on `frame` to `wanted`."""
        whole, marks = self._whole, self._marks
        if marks.errors(whole.pose(), wanted).max() < EXACT * marks.size:
            return
        animated = whole.channels()
        last = self._last
        is_still = last and marks.errors(last.wanted, wanted).max() < EXACT * marks.size
        if last and is_still and self._repeat(last, animated):
            return
        behind = self._bodies - self._needed
        while True:
            if behind:
                whole.restore(animated)
                yield from self._take_on(behind)
                whole.go(frame)
                whole.show(animated)
                yield 0.0
            yield from self._match_part(frame, wanted)
            errors, is_needed = marks.errors(whole.pose(), wanted), self._is_needed()
            limit = np.clip(errors[is_needed].max(initial=0) / marks.size, _BEHIND, GOOD)
            behind = set(marks.bones[~is_needed & (errors > limit * marks.size)].tolist())
            if not behind:
                self._last = _Match(wanted, whole.channels(), errors)
                return

    def _repeat(self, last: _Match, animated: Channels) -> bool:
        """A body that lies still keeps its controls still, if the rig lets it."""
        whole, marks, rows = self._whole, self._marks, list(self.controls)
        channels = whole.channels()
        for name, values in channels.items():
            values[rows] = last.channels[name][rows]
        whole.show(channels)
        if (marks.errors(whole.pose(), last.wanted) < last.errors + EXACT * marks.size).all():
            return True
        whole.show(animated)
        return False

    def _is_needed(self) -> Array:
        return np.isin(self._marks.bones, list(self._needed))

    def _match_part(self, frame: int, wanted: Array) -> Work[None]:
        whole, part = self._whole, self._part
        if not self.controls:
            return
        if part is whole:
            yield from self._matcher.match(wanted)
            return
        channels = whole.channels()
        start = {name: values[part.rows] for name, values in channels.items()}
        part.restore(start)
        part.go(frame)
        if self._is_moved_first:
            part.show(start)
        yield from self._matcher.match(wanted)
        for name, values in part.channels().items():
            channels[name][part.rows] = values
        whole.show(channels)
        yield 0.0

    def _take_on(self, behind: set[int]) -> Work[None]:
        """Look for the controls of the marked bones `behind`."""
        wiring, marked, is_first = (
            self._whole.wiring,
            set(self._marks.bones.tolist()),
            not self._held,
        )
        untried = wiring.upstream(behind) - self.controls.keys()
        if not behind <= self._held:
            # Their neighbours tend to follow, and a control among them may steer one of those.
            nearby = set() if is_first else self._near(behind - self._held)
            untried |= nearby & self.controls.keys()
            held = wiring.upstream(self._held | behind | (nearby & marked))
            yield from self._hold(held | {i for i in marked if wiring.inputs(i) <= held})
        self._needed |= behind
        candidates = {index: free for index, free in self._candidates.items() if index in untried}
        marks = self._marks.among(self._held)
        found = yield from find_controls(
            self._part, marks, self._examples, self._needed, candidates, is_first
        )
        self.controls = parents_first(self._whole, self.controls | found)
        self._matcher = Matcher(self._part, marks, list(self.controls.values()), self._matcher.last)

    def _near(self, bones: set[int]) -> set[int]:
        gaps = np.linalg.norm(self._heads[:, None] - self._heads[list(bones)], axis=-1).min(1)
        return set(np.flatnonzero(gaps < _NEARBY * self._marks.size).tolist())

    def _hold(self, bones: set[int]) -> Work[None]:
        yield 0.0
        self._part_undo.close()
        self._part = yield from self._whole.part(bones, self._part_undo)
        self._held = set(self._part.bones)
        examples = {}
        for frame in self._frames:
            self._part.go(frame)
            examples[switches(self._part)] = frame
            yield 0.0
        self._examples = list(examples.values())
