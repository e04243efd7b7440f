"""Write over the input, a GLB or an FBX, without losing what else it holds."""

from collections.abc import Collection
from pathlib import Path

from bpy.types import Object, Scene

from ..errors import SinewError
from ..files import WITH_CLIPS, gltf
from ..files.footage import NamedClip, film_animation
from ..scene import cast
from . import clips
from .jobs import same_file

_WORTH_KEEPING = {*cast.GEOMETRY, "ARMATURE", "CAMERA", "LIGHT"}


def replaces_clips(source: str, output: Path) -> bool:
    return output.suffix.lower() in WITH_CLIPS and same_file(Path(source), output)


def require_only_character(scene: Scene, armature: Object, source: str) -> None:
    own = {armature, *cast.followers(scene, armature)}
    for obj in scene.objects:
        if obj.type in _WORTH_KEEPING and obj not in own:
            raise SinewError(
                f'it also has "{obj.name}", which is no part of "{armature.name}" and would be'
                " lost. Leave out --overwrite-input"
            )
    if Path(source).suffix.lower() == ".glb":
        document = gltf.document_of(Path(source))
        if len(document.get("scenes", ())) > 1 or "VRM" in str(document.get("extensionsUsed")):
            raise SinewError("it has more than Sinew can write back. Leave out --overwrite-input")


def with_other_clips(
    scene: Scene, armature: Object, source: str, baked: list[NamedClip], replaced: Collection[str]
) -> list[NamedClip]:
    """`baked`, among the input's clips that are not `replaced`. It changes what is playing."""
    reel = list(baked)
    for name, action in clips.imported_clips(armature).items():
        if name not in replaced:
            clips.play_alone(armature, action)
            first, last = map(round, action.frame_range[:])
            frames = range(first, last + 1)
            reel.append(NamedClip(name, frames, footage=film_animation(scene, armature, frames)))
    if Path(source).suffix.lower() == ".glb":  # a game may ask for them by number
        order = [clip.get("name") for clip in gltf.document_of(Path(source)).get("animations", ())]
        reel.sort(key=lambda clip: order.index(clip.name) if clip.name in order else len(order))
    return reel
