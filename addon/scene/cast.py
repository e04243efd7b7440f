"""Who and what takes part in a bake."""

from collections.abc import Callable, Iterator

import bpy
from bpy.types import LayerCollection, Object, PoseBone, Scene, ViewLayer

from .. import settings
from ..settings.object import CollectionSettings, ObjectSettings

Marking = ObjectSettings | CollectionSettings  # the settings that make an object a collider

GEOMETRY = {"MESH", "CURVE", "SURFACE", "FONT", "META"}
FIELD_KINDS = {"WIND", "FORCE", "VORTEX", "TURBULENCE", "HARMONIC", "DRAG"}
FOLLOWER = "_sinew_follower"  # marks a copy that follows a physics rig, even without its original
RIGID_PART = "_sinew_owner"  # on what Create Rigid Bodies makes: the character
DEPARTURE = "Departure (mm)"  # a property that every physics rig has
_LINKS = ("object", "target", "pole_target", "space_object", "object_from", "object_to", "origin")


def is_copy(obj: Object) -> bool:
    """Whether `obj` is part of a bake's result."""
    return settings.of(obj).source is not None


def is_physics_rig(obj: Object) -> bool:
    return obj.get(DEPARTURE) is not None


def is_cue(obj: Object) -> bool:
    """Whether `obj` is the empty of a hit, a hold, a blast or an act."""
    own = settings.of(obj)
    directs = own.hit.character or own.blast.is_blast or is_hold(obj) or is_act(obj)
    return obj.type == "EMPTY" and bool(directs)


def is_disabled(obj: Object) -> bool:
    """Whether the user has disabled `obj` in viewports. Sinew's own disabling does not count."""
    stored: str = settings.of(obj).hidden_as[2:]
    return stored == "1" if stored else obj.hide_viewport


def has_surface(obj: Object) -> bool:
    return obj.type in GEOMETRY or (
        obj.instance_type == "COLLECTION" and bool(obj.instance_collection)
    )


def originals(scene: Scene) -> list[Object]:
    """The objects that no bake made, sorted by name so that a bake repeats exactly."""
    return sorted((obj for obj in scene.objects if not is_copy(obj)), key=lambda obj: obj.name_full)


def characters(scene: Scene) -> list[Object]:
    armatures = (obj for obj in originals(scene) if obj.type == "ARMATURE")
    return [obj for obj in armatures if settings.of(obj).is_character]


def bodies_of(obj: Object) -> list[PoseBone]:
    """The bones that have a body."""
    return [bone for bone in obj.pose.bones if settings.of(bone).is_body] if obj.pose else []


def seed_of(scene: Scene, armature: Object) -> int:
    """The armature's Seed, mixed with its place among the armatures so that copies differ.

    Blender lists a scene's objects as they were added, whatever their names.
    """
    armatures = [obj for obj in scene.objects if obj.type == "ARMATURE" and not is_copy(obj)]
    armatures = [obj for obj in armatures if not is_figure(obj)]
    place = armatures.index(armature) if armature in armatures else 0
    return int(settings.of(armature).seed % 2**32 + (place << 32))


def props(scene: Scene) -> list[Object]:
    return [obj for obj in originals(scene) if settings.of(obj).is_prop]


def colliders(scene: Scene) -> dict[Object, Marking]:
    """Each collider, with the settings that make it one: its own, or its collection's."""
    marked: dict[Object, Marking] = {}
    for collection in scene.collection.children_recursive:
        if settings.of(collection).is_collider:
            members = (obj for obj in collection.all_objects if has_surface(obj))
            marked |= dict.fromkeys(members, settings.of(collection))
    if marked:
        for source in (*characters(scene), *props(scene)):
            for follower in followers(scene, source):
                marked.pop(follower, None)
    return {
        obj: own if own.is_collider else marked[obj]
        for obj in originals(scene)
        if (_is_collider(obj) or obj in marked) and not (own := settings.of(obj)).is_prop
    }


def included(scene: Scene, is_wanted: Callable[[Object], object]) -> list[Object]:
    """The `originals` that pass the test, but for those in excluded collections."""
    found = list(filter(is_wanted, originals(scene)))
    objects = included_objects(scene) if found else set()
    return [obj for obj in found if obj in objects]


def hits(scene: Scene) -> list[Object]:
    return included(scene, lambda obj: settings.of(obj).hit.character)


def is_hold(obj: Object) -> bool:
    own = settings.of(obj).hold
    return bool(own.character or own.bone)


def holds(scene: Scene) -> list[Object]:
    return included(scene, is_hold)


def is_act(obj: Object) -> bool:
    return bool(settings.of(obj).act.character)


def acts(scene: Scene) -> list[Object]:
    return included(scene, is_act)


def is_figure(obj: Object) -> bool:
    """Whether `obj` is the armature of a pose."""
    return bool(obj.type == "ARMATURE" and settings.of(obj).pose.character)


def figures(scene: Scene) -> list[Object]:
    return included(scene, is_figure)


def fields(scene: Scene) -> list[Object]:
    """The force fields that act in Blender too. The eye hides a field, but does not turn it off."""
    found = [obj for obj in originals(scene) if obj.field and obj.field.type in FIELD_KINDS]
    enabled = included_objects(scene, enabled=True) if found else set()
    return [obj for obj in found if obj in enabled and not is_disabled(obj)]


def shown_layer(scene: Scene) -> ViewLayer:
    layer = bpy.context.view_layer
    return layer if layer and layer.id_data == scene else scene.view_layers[0]


def included_objects(scene: Scene, enabled: bool = False) -> set[Object]:
    """The objects whose collection is not excluded, nor with `enabled` disabled in viewports."""

    def within(branch: LayerCollection) -> Iterator[Object]:
        if not (enabled and branch.collection.hide_viewport):
            yield from () if branch.exclude else branch.collection.objects
            for child in branch.children:
                yield from within(child)

    return set(within(shown_layer(scene).layer_collection))


def physics_rig(source: Object) -> Object | None:
    """The result of `source`. A duplicated source starts out pointing at its original's."""
    rig: Object | None = settings.of(source).physics_rig
    return rig if rig and settings.of(rig).source == source else None


def source_of(obj: Object) -> Object:
    """The character or prop whose result `obj` is part of; otherwise `obj` itself."""
    own = settings.of(obj)
    rig = own.physics_rig if own.source and own.physics_rig else obj
    source: Object = settings.of(rig).source or obj
    return source


def copies(rig: Object) -> list[Object]:
    """The copied objects that follow a physics rig."""
    following = (obj for obj in bpy.data.objects if settings.of(obj).physics_rig == rig)
    return [obj for obj in following if is_copy(obj) or obj.get(FOLLOWER)]


def followers(scene: Scene, source: Object) -> list[Object]:
    """The objects that `source` deforms or carries, directly or through each other."""
    widgets = {bone.custom_shape for bone in source.pose.bones} if source.pose else set()
    waiting = {
        obj: set(_leaders(obj))
        for obj in originals(scene)
        if obj != source and obj not in widgets and not _has_own_role(obj)
    }
    found, leaders = [], {source}
    while joined := [obj for obj, its_leaders in waiting.items() if its_leaders & leaders]:
        found += joined
        leaders = set(joined)
        waiting = {obj: its for obj, its in waiting.items() if obj not in leaders}
    return found


def links(obj: Object) -> Iterator[tuple[object, str]]:
    """Each setting of a modifier or constraint of `obj` that points at another object."""
    for part in (*obj.modifiers, *obj.constraints):
        yield from links_of(part)


def links_of(part: object) -> Iterator[tuple[object, str]]:
    for holder in (part, *getattr(part, "targets", ())):
        for name in _LINKS:
            if isinstance(getattr(holder, name, None), Object):
                yield holder, name


def _leaders(obj: Object) -> Iterator[Object]:
    # A plain child of an armature moves with the object, whatever the bones do.
    if obj.parent and (obj.parent.type != "ARMATURE" or obj.parent_type != "OBJECT"):
        yield obj.parent
    yield from (getattr(holder, name) for holder, name in links(obj))


def _is_collider(obj: Object) -> bool:
    """A character's skin is never a collider, though it is easily marked along with the set."""
    if not settings.of(obj).is_collider:
        return False
    armature = obj.parent if obj.parent_type == "BONE" else obj.find_armature()
    return not (armature and settings.of(armature).is_character)


def _has_own_role(obj: Object) -> bool:
    own = settings.of(obj)
    is_cast = own.is_character or own.is_prop or _is_collider(obj) or own.hit.character
    is_cast = is_cast or is_hold(obj) or is_act(obj)
    is_cast = is_cast or own.blast.is_blast or is_figure(obj)
    return bool(is_cast or obj.type == "CAMERA" or (obj.field and obj.field.type != "NONE"))
