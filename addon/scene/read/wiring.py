"""Which bones of a rig can move which, read from its parents, constraints and drivers."""

import re
from collections.abc import Iterable, Iterator

import bpy
from bpy.types import Constraint, Object, PoseBone

from ..typed import bones_of, drivers_of, skeleton_of

_BONE_IN_PATH = re.compile(r'bones\["((?:[^"\\]|\\.)*)"\]')
_TARGETS = {
    "target": "subtarget",
    "pole_target": "pole_subtarget",
    "space_object": "space_subtarget",
}
_OBJECT, _OUTSIDE = -1, -2  # stand among the bones: the rig's own properties, and all other data


class Wiring:
    """The links among a rig's bones, by the index of the pose bone. In doubt, two are linked."""

    def __init__(self, armature: Object, poses_only: bool = False) -> None:
        """With `poses_only`, links through properties and through other objects are left out."""
        self._armature, self._poses_only = armature, poses_only
        self.numbers = {name: index for index, name in enumerate(bones_of(armature).keys())}
        self.bent: set[str] = set()  # the bones whose bendy shape a constraint may follow
        self._inputs = {index: {_OBJECT} for index in self.numbers.values()}
        # Another object may itself hang on any bone.
        self._inputs |= {
            _OBJECT: set(),
            _OUTSIDE: set() if poses_only else {*self.numbers.values()},
        }
        for moved, mover in (*self._links_of_bones(), *self._links_of_drivers()):
            self._inputs[self.numbers.get(moved, _OBJECT)].add(mover)
        self._outputs: dict[int, set[int]] = {index: set() for index in self._inputs}
        self._downstream: dict[int, set[int]] = {}
        for index, movers in self._inputs.items():
            for mover in movers:
                self._outputs[mover].add(index)

    def may_loop_outside(self) -> bool:
        """Whether the rig reads other data that may in turn hang on its bones."""
        return bool(self._outputs[_OUTSIDE])

    def inputs(self, bone: int) -> set[int]:
        """The bones that `bone` reads directly."""
        return self._inputs[bone] - {_OBJECT, bone}

    def upstream(self, bones: Iterable[int]) -> set[int]:
        """`bones`, and all that can move them."""
        return _reached(self._inputs, bones)

    def downstream(self, bone: int) -> set[int]:
        """`bone`, and all that it can move."""
        if bone not in self._downstream:
            self._downstream[bone] = _reached(self._outputs, [bone])
        return self._downstream[bone]

    def _links_of_bones(self) -> Iterator[tuple[str, int]]:
        for bone in bones_of(self._armature):
            if bone.parent:
                yield bone.name, self.numbers[bone.parent.name]
            for rule in bone.constraints:
                for holder in (rule, *getattr(rule, "targets", ())):
                    for field, subfield in _TARGETS.items():
                        if target := getattr(holder, field, None):
                            name = getattr(holder, subfield, "")
                            is_bent = rule.type == "ARMATURE" or getattr(
                                rule, "use_bbone_shape", False
                            )
                            names = self._with_handles(name) if is_bent else [name]
                            self.bent.update(names if is_bent else ())
                            for each in names:
                                yield bone.name, self._number(target, each)
                if rule.type in ("IK", "SPLINE_IK"):
                    yield from (
                        (link.name, self.numbers[bone.name]) for link in chain_of(bone, rule)
                    )

    def _links_of_drivers(self) -> Iterator[tuple[str, int]]:
        for curve in (*drivers_of(self._armature), *drivers_of(skeleton_of(self._armature))):
            driven, driver = bone_in(curve.data_path), curve.driver
            if not driver or (self._poses_only and (not driven or curve.data_path.endswith('"]'))):
                continue
            if driver.type == "SCRIPTED" and not driver.is_simple_expression:
                yield driven, _OUTSIDE
            for variable in driver.variables:
                for target in variable.targets:
                    is_path = variable.type == "SINGLE_PROP"
                    name = bone_in(target.data_path) if is_path else target.bone_target
                    if target.id:
                        yield driven, self._number(target.id, name)

    def _number(self, block: bpy.types.ID, bone: str) -> int:
        is_own = block in (self._armature, self._armature.data)
        return self.numbers.get(bone, _OBJECT) if is_own else _OUTSIDE

    def _with_handles(self, name: str) -> list[str]:
        """`name`, and the neighbours from which it takes its shape if it is a bendy bone."""
        bone = skeleton_of(self._armature).bones.get(name)
        if not bone or bone.bbone_segments == 1:
            return [name]
        handles = bone.bbone_custom_handle_start, bone.bbone_custom_handle_end, *bone.children
        return [name, *(handle.name for handle in handles if handle)]


def chain_of(tip: PoseBone, rule: Constraint) -> list[PoseBone]:
    """The bones that an IK or Spline IK constraint on `tip` poses, from the tip up."""
    bones = [tip, *tip.parent_recursive][not getattr(rule, "use_tail", True) :]
    return bones[: getattr(rule, "chain_count", 0) or None]


def bone_in(path: str) -> str:
    """The name of the bone that a data path leads through, or ""."""
    match = _BONE_IN_PATH.search(path)
    return bpy.utils.unescape_identifier(match[1]) if match else ""


def _reached(links: dict[int, set[int]], start: Iterable[int]) -> set[int]:
    reached: set[int] = set()
    waiting = set(start)
    while waiting:
        reached |= waiting
        waiting = set().union(*(links[index] for index in waiting)) - reached
    return reached - {_OBJECT, _OUTSIDE}
