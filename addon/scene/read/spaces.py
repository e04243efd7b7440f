"""What a control moves with: its parent, or the target of a constraint that stands in for one."""

from collections.abc import Iterator
from functools import cache

from bpy.types import PoseBone

from ..typed import bones_of, owner_of

_PARENTING = ("CHILD_OF", "ARMATURE", "FOLLOW_PATH")  # they keep a bone's own channels working
_ON = 0.01  # the influence from which a constraint counts


def has_space(bone: PoseBone) -> bool:
    """Whether a constraint now decides the space in which the bone's channels act."""
    return any(c.type in _PARENTING and c.influence > _ON and not c.mute for c in bone.constraints)


def carrier_of(bone: PoseBone) -> PoseBone | None:
    """The bone that `bone` now follows most. None if it follows another object, or nothing."""
    if not bone.constraints:
        return bone.parent
    shares = [(share, target) for share, target in _ties(bone) if share > 0.5]
    return shares[-1][1] if shares else bone.parent


def depths(bones: list[PoseBone]) -> list[int]:
    """Each bone's depth, which exceeds that of every bone that may carry it in any space."""
    entered: set[PoseBone] = set()

    @cache
    def depth(bone: PoseBone) -> int:
        if bone in entered:  # two bones may each carry the other, in turn
            return 0
        entered.add(bone)
        carriers = filter(None, (bone.parent, *(target for _, target in _ties(bone))))
        return 1 + max(map(depth, carriers), default=0)

    return list(map(depth, bones))


def _ties(bone: PoseBone) -> Iterator[tuple[float, PoseBone | None]]:
    """Each target that can carry `bone`, with the share by which it does so now."""
    rig = owner_of(bone)
    for rule in bone.constraints:
        is_copy = rule.type == "COPY_TRANSFORMS" and rule.target_space in ("WORLD", "POSE")
        if is_copy or rule.type in _PARENTING:
            links = list(getattr(rule, "targets", [rule]))
            total = sum(getattr(link, "weight", 1) for link in links) or 1
            for link in (link for link in links if link.target):
                share = rule.influence * (not rule.mute) * getattr(link, "weight", 1) / total
                name = getattr(link, "subtarget", "") if link.target == rig else ""
                yield share, bones_of(rig).get(name)
