"""Finds what hangs on a character or a prop, and so has to follow its result."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import cast as as_type

from bpy.types import ID, Camera, DriverTarget, DriverVariable, Object, Scene

from ... import settings
from .. import cast
from ..typed import Animated, drivers_of
from ..write.carrying import Carriage
from .wiring import bone_in


def hanging(
    scene: Scene, sources: list[Object], travelling: Collection[Object]
) -> dict[Object, list[Object]]:
    """For each source: its skin, and the cameras, lights, colliders and all else that it moves.

    The `travelling` armatures move as objects too, and so take their plain children along.
    What hangs on two sources belongs to the one that holds it, and not to one that it looks at.
    """
    colliders = cast.colliders(scene)
    carriers = Carriage(sources, colliders, {}).carriers
    widgets = {bone.custom_shape for s in sources if s.pose for bone in s.pose.bones}
    free = [
        obj
        for obj in cast.originals(scene)
        if obj not in widgets and carriers.get(obj, True) and not _moves_itself(obj)
    ]

    def holders(obj: Object) -> Iterator[ID | None]:
        is_plain = obj.parent in sources and obj.parent_type == "OBJECT"
        if not (is_plain and obj.parent and obj.parent.pose) or obj.parent in travelling:
            yield obj.parent
        yield obj.find_armature()

    owners = {source: source for source in sources}
    _spread(owners, free, holders)
    _spread(owners, free, lambda obj: (*holders(obj), *_read_by(obj, sources)))
    found = [obj for obj in free if obj in owners]
    needed = {leader for obj in found for leader in (obj.parent, *_read_by(obj, sources))}
    found = [obj for obj in found if obj in needed or not cast.is_cue(obj)]
    return {source: [obj for obj in found if owners[obj] == source] for source in sources}


def blocks_of(obj: Object) -> list[Animated]:
    """The object, its data and its shape keys."""
    blocks = obj, obj.data, getattr(obj.data, "shape_keys", None)
    return as_type(list[Animated], [block for block in blocks if block])


def targets_of(block: Animated) -> Iterator[tuple[DriverVariable, DriverTarget]]:
    """The variables and targets that the drivers of `block` read."""
    drivers = filter(None, (curve.driver for curve in drivers_of(block)))
    return ((each, target) for d in drivers for each in d.variables for target in each.targets)


def _spread(
    owners: dict[Object, Object],
    objects: list[Object],
    leaders_of: Callable[[Object], Iterable[ID | None]],
) -> None:
    """Give each of `objects` the owner of its first leader that has one."""
    waiting = {obj: list(leaders_of(obj)) for obj in objects if obj not in owners}
    while joined := {
        obj: owners[known[0]]
        for obj, leaders in waiting.items()
        if (known := [each for each in leaders if isinstance(each, Object) and each in owners])
    }:
        owners |= joined
        waiting = {obj: leaders for obj, leaders in waiting.items() if obj not in joined}


def _read_by(obj: Object, sources: list[Object]) -> Iterator[ID | None]:
    """The objects whose place the modifiers, constraints, drivers and focus of `obj` read."""
    yield from (getattr(holder, name) for holder, name in cast.links(obj))
    if isinstance(obj.data, Camera) and obj.data.dof:
        yield obj.data.dof.focus_object
    for variable, target in (pair for block in blocks_of(obj) for pair in targets_of(block)):
        is_slider = target.id in sources and not bone_in(target.data_path)
        if variable.type != "SINGLE_PROP" or not is_slider:
            yield target.id


def _moves_itself(obj: Object) -> bool:
    own = settings.of(obj)
    is_made = obj.get(cast.RIGID_PART) is not None or own.hold.rope_of or own.aircraft.owner
    return bool(own.is_character or own.is_prop or own.aircraft.is_aircraft or is_made)
