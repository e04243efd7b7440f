"""Where the controls cannot reach: key the skin's own bones, and their constraints off."""

from collections import defaultdict

import numpy as np
from bpy.types import Constraint
from mathutils import Matrix

from ..ragdoll.maths.rotation import Array
from ..scene.read.wiring import chain_of
from ..scene.typed import drivers_of
from .controls import Control, parents_first
from .marks import Marks
from .posing import carry
from .posing_rig import PosingRig, Work
from .refining import CLOSE
from .tracks import Track

OUT_OF_REACH = 0.003  # of the skeleton's size: 5 mm on a person


class Overrides:
    def __init__(self, rig: PosingRig, marks: Marks) -> None:
        self.controls: dict[int, Control] = {}  # the bones that have been keyed themselves
        self._rig, self._marks = rig, marks
        self._rules: list[Constraint] = []
        self._holding: dict[int, list[int]] = defaultdict(list)  # by bone, numbers of `_rules`
        self._animated: list[Array] = []  # for each frame, the influence of each rule
        self._keyed: list[Array] = []
        driven = {curve.data_path for curve in drivers_of(rig.armature)}  # keys lose to drivers
        for bone in rig.bones.values():
            for rule in bone.constraints:
                if rule.path_from_id("influence") not in driven:
                    is_chain = rule.type in ("IK", "SPLINE_IK")
                    for held in chain_of(bone, rule) if is_chain else [bone]:
                        self._holding[rig.numbers[held.name]].append(len(self._rules))
                    self._rules.append(rule)

    def match(self, wanted: Array) -> Work[None]:
        """Finish the next frame's pose. The rig keeps it until its next evaluation."""
        rig, marks = self._rig, self._marks
        animated = np.array([rule.influence for rule in self._rules])
        keyed, taken = animated.copy(), dict[int, Control]()
        self._animated.append(animated)
        self._keyed.append(keyed)
        if marks.errors(rig.pose(), wanted).max() < OUT_OF_REACH * marks.size:
            return
        try:
            # A bone that is let go may drop others, which its constraints held as well.
            while off := self._off(wanted) - taken.keys():
                for number in (number for index in off for number in self._holding[index]):
                    keyed[number] = 0
                    rig.set_influence(self._rules[number], 0)
                rig.update()
                taken = parents_first(rig, taken | {index: self._direct(index) for index in off})
                goals = [Matrix(wanted[index].tolist()) for index in taken]
                yield from carry(rig, marks, list(taken.values()), goals, wanted, set())
        finally:
            for number in np.flatnonzero(keyed != animated).tolist():
                rig.set_influence(self._rules[number], animated[number])
        self.controls |= taken

    def tracks(self) -> list[Track]:
        animated, keyed, size = np.array(self._animated), np.array(self._keyed), self._marks.size
        return [
            Track(rule.path_from_id("influence"), rule.name, keyed[:, [i]], animated[0, [i]], size)
            for i, rule in enumerate(self._rules)
            if (animated[:, i] != keyed[:, i]).any()
        ]

    def _off(self, wanted: Array) -> set[int]:
        errors = self._marks.errors(self._rig.pose(), wanted)
        return set(self._marks.bones[errors > CLOSE * self._marks.size].tolist())

    def _direct(self, index: int) -> Control:
        free = np.repeat([not self._rig.bones[index].bone.use_connect, True], 3)
        return Control(index, free, index, 1.0, self._marks.size / 2, in_chain=False, limb=None)
