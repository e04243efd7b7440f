"""Making an object an aircraft, giving it targets, and undoing both."""

from collections.abc import Iterable
from typing import cast as as_type

from bpy.types import EnumProperty, Object, Scene

from ..errors import SinewError
from ..scene.curves import remove_action
from ..settings import of
from ..settings.aircraft import AircraftSettings, TargetSettings, aircraft_of
from ..settings.versions import require_current, stamp
from . import outputs, takeover


def aircraft_in(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if aircraft_of(obj).is_aircraft]


def predictor_of(obj: Object) -> Object | None:
    """The empty that marks the aim point and holds the curves; None before a bake."""
    return next(iter(outputs.made_for(obj, "PREDICTOR")), None)


def make_aircraft(
    obj: Object, targets: Iterable[Object] = (), forward: str | None = None
) -> AircraftSettings:
    """Have bakes fly `obj`, and return its settings. `forward` is an axis such as "-Y"."""
    require_editable(obj)
    settings, targets = aircraft_of(obj), list(targets)
    axes = as_type(EnumProperty, settings.bl_rna.properties["forward"]).enum_items.keys()
    if forward is not None and forward not in axes:
        raise SinewError(f'"{forward}" is not an axis. Choose from: {", ".join(axes)}.')
    for target in targets:
        check_target(obj, target)
    stamp(obj)
    settings.is_aircraft = True
    settings.forward = forward or settings.forward
    for target in targets:
        if not any(entry.object == target for entry in settings.targets):
            add_target(obj, target)
    return settings


def add_target(
    obj: Object, target: Object, part: Object | str | None = None, radius: float = 0.0
) -> TargetSettings:
    """Let the aircraft `obj` attack `target`, or its `part`: a child object or a bone's name."""
    require_editable(obj)
    if not aircraft_of(obj).is_aircraft:
        raise SinewError(f'"{obj.name}" is not an aircraft. Make it one first.')
    child, bone = (None, part) if isinstance(part, str) else (part, "")
    check_target(obj, target, child, bone)
    entry: TargetSettings = aircraft_of(obj).targets.add()
    entry.object, entry.part, entry.bone, entry.radius = target, child, bone, radius
    return entry


def clear_flight(obj: Object) -> None:
    """Remove the bake and give the object its own animation back. Its settings stay.

    So does a predictor that something is tied to, without its keys, for the next bake.
    """
    require_editable(obj)
    takeover.release(obj)
    predictor = predictor_of(obj)
    kept = predictor if predictor and outputs.is_relied_on(predictor) else None
    outputs.remove(made for made in outputs.made_for(obj) if made != kept)
    if kept:
        remove_action(kept)


def clear_aircraft(obj: Object) -> None:
    """Remove the bake, the settings and the keys on them."""
    clear_flight(obj)
    outputs.remove(outputs.made_for(obj))
    takeover.remove_setting_keys(obj)
    of(obj).property_unset("aircraft")


def lineage(obj: Object | None) -> list[Object]:
    """`obj`, its parent, and so on."""
    return [obj, *lineage(obj.parent)] if obj else []


def require_editable(obj: Object) -> None:
    if getattr(obj, "id_type", None) != "OBJECT":
        raise SinewError(f"An aircraft is an object, and {obj!r} is not one.")
    if obj.library:
        raise SinewError(f'"{obj.name}" is linked. Make it local, or a library override, first.')
    if obj.animation_data and obj.animation_data.use_tweak_mode:
        raise SinewError(f'An NLA strip of "{obj.name}" is being edited. Leave tweak mode first.')
    require_current(obj)


def check_target(obj: Object, target: Object, child: Object | None = None, bone: str = "") -> None:
    if getattr(target, "id_type", None) != "OBJECT":
        raise SinewError(f'A target of "{obj.name}" must be an object, and {target!r} is not one.')
    if child and target not in lineage(child):
        raise SinewError(
            f'"{child.name}" is not a child of "{target.name}". Choose another part for'
            f' "{obj.name}" to aim at.'
        )
    aimed = child or target
    if obj in lineage(aimed):
        raise SinewError(f'"{aimed.name}" moves with "{obj.name}". Choose another target for it.')
    if bone and not (aimed.pose and bone in aimed.pose.bones):
        raise SinewError(
            f'"{aimed.name}" has no bone "{bone}". Choose another part for "{obj.name}" to aim at.'
        )
