"""The most that Sinew takes on. More is refused before any memory is spent on it."""

from typing import cast as as_type

from bpy.types import ArrayModifier, Mesh, MultiresModifier, Object, SubsurfModifier

from ... import settings
from ...errors import SinewError

MAX_FRAMES = 50_000
MAX_BONE_FRAMES = 10_000_000  # bones times frames, over all characters
MAX_BONES = 5_000  # of one character; a film rig with its face has about 2,000
MAX_BODIES = 300  # of one character
MAX_TRIANGLES = 5_000_000  # of one collider


def require_within_limits(frames: range, characters: list[Object], colliders: list[Object]) -> None:
    if len(frames) > MAX_FRAMES:
        raise SinewError(
            f"The frame range has {len(frames):,} frames, and the limit is {MAX_FRAMES:,}."
            " Bake it in parts"
        )
    rigs = {obj: obj.pose.bones for obj in characters if obj.pose}
    for armature, bones in rigs.items():
        require_bones(armature)
        if (count := sum(settings.of(bone).is_body for bone in bones)) > MAX_BODIES:
            raise SinewError(
                f'"{armature.name}" has {count:,} bodies, and the limit is {MAX_BODIES}.'
                " Remove the bodies of small bones"
            )
    if (count := sum(map(len, rigs.values()))) * len(frames) > MAX_BONE_FRAMES:
        raise SinewError(
            f"{count:,} bones over {len(frames):,} frames are beyond the limit of"
            f" {MAX_BONE_FRAMES:,} bones times frames. Bake fewer frames or characters at once"
        )
    for obj in colliders:
        if obj.type == "MESH":
            require_triangles(obj, _triangles_to_expect(obj))


def require_bones(armature: Object) -> None:
    count = len(armature.data.bones)  # type: ignore[union-attr]
    if not count:
        raise SinewError(f'"{armature.name}" has no bones. Add some in Edit Mode')
    if count > MAX_BONES:
        raise SinewError(
            f'"{armature.name}" has {count:,} bones, and the limit is {MAX_BONES:,}.'
            " Move those of hair or cloth to an armature of their own"
        )


def require_triangles(collider: Object, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise SinewError(
            f'The collider "{collider.name}" has {count:,} triangles, and the limit is'
            f" {MAX_TRIANGLES:,}. Use a lighter stand-in mesh"
        )


def _triangles_to_expect(obj: Object) -> int:
    mesh = as_type(Mesh, obj.data)
    count = len(mesh.loops) - 2 * len(mesh.polygons)
    for modifier in obj.modifiers:
        if modifier.show_viewport and isinstance(modifier, SubsurfModifier | MultiresModifier):
            count *= 4**modifier.levels
        elif modifier.show_viewport and isinstance(modifier, ArrayModifier):
            count *= modifier.count if modifier.fit_type == "FIXED_COUNT" else 1
        elif modifier.show_viewport and modifier.type == "DECIMATE":
            return 0  # only evaluating it tells
    return count
