"""A second take beside the one that plays: copies of the results, drawn see-through."""

from bpy.types import Object, Scene

from .. import settings
from ..scene.figures import see_through
from ..scene.write import view
from ..scene.write.copies import delete_copies, duplicate_result
from ..settings.takes import TakePart
from . import parts

_GHOST = "_sinew_ghost"


def replace(scene: Scene, cast_list: dict[Object, TakePart]) -> None:
    delete_copies([obj for obj in scene.objects if obj.get(_GHOST)])
    see_through.remove_unused()
    for source, part in cast_list.items():
        rig = settings.of(source).physics_rig
        made = duplicate_result(rig)
        for result, ghost in made.items():
            original = settings.of(result).source or source
            settings.of(ghost).source = original  # which keeps it out of bakes
            settings.of(ghost).physics_rig = made[rig] if result != rig else None
            ghost.name, ghost[_GHOST] = f"{original.name} Ghost", True
            ghost.hide_select = True
            see_through.make_see_through(ghost)
            scene.collection.objects.link(ghost)
            view.set_flags(ghost, view.as_left_by_user(result)[0], True)
            if ghost.type in ("LIGHT", "CAMERA") or (ghost.field and ghost.field.type != "NONE"):
                ghost.hide_viewport = True
        parts.play(part, made[rig])
