"""The figure of a pose: a copy of a physics rig without keys, in a see-through copy of its skin."""

import bpy
from bpy.types import Collection, Object
from mathutils import Matrix

from ... import settings
from ...ragdoll.maths.rotation import Array
from .. import cast
from ..bone_shapes import lend_shapes
from ..curves import remove_action
from ..typed import bones_of, skeleton_of
from ..write import view
from ..write.armature_copy import local_copy
from ..write.copies import delete_copies, retarget, unlinked_copy
from . import see_through


def new_figure(rig: Object, name: str) -> Object:
    """A figure for the physics `rig`, as yet in no scene and without skin."""
    skeleton = local_copy(skeleton_of(rig))
    skeleton.name, skeleton.display_type = name, "STICK"
    skeleton.animation_data_clear()
    figure = bpy.data.objects.new(name, skeleton)
    figure.hide_render = figure.show_in_front = True
    return figure


def add_skin(figure: Object, home: Collection) -> None:
    """Give `figure` the skin of its character's result, if it has none."""
    rig = cast.physics_rig(settings.of(figure).pose.character)
    if not rig or cast.copies(figure):
        return
    lend_shapes(rig, figure)
    for skin in cast.copies(rig):
        is_worn = skin.find_armature() == rig or (skin.parent == rig and skin.parent_bone)
        if skin.type == "MESH" and is_worn and not view.is_switched_off(skin):
            copy, original = unlinked_copy(skin), settings.of(skin).source or skin
            copy.pop(cast.FOLLOWER, None)
            retarget(copy, {rig: figure})
            # As a copy it stays out of bakes, and is cleared away once its figure is deleted.
            settings.of(copy).source = settings.of(copy).physics_rig = figure
            copy.name = f"{original.name} {figure.name}"
            copy.hide_select = copy.hide_render = True
            see_through.make_see_through(copy)
            home.objects.link(copy)


def put_bones(figure: Object, matrices: Array, rows: list[int]) -> None:
    """Bring the bones `rows` to their `matrices` (bones, 4, 4) in the figure's space."""
    bones = bones_of(figure)
    for row in rows:
        bone = bones[row]
        above = bone.parent
        bone.matrix_basis = bone.bone.convert_local_to_pose(
            Matrix(matrices[row].tolist()),
            bone.bone.matrix_local,
            parent_matrix=Matrix(matrices[bones.find(above.name)].tolist()) if above else Matrix(),
            parent_matrix_local=above.bone.matrix_local if above else Matrix(),
            invert=True,
        )


def remove_figure(figure: Object) -> None:
    remove_action(figure)
    delete_copies([figure, *cast.copies(figure)])
    see_through.remove_unused()
