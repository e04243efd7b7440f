"""Write the baked scene as a .blend, or one character of it for a game engine."""

from pathlib import Path
from typing import Any

import bpy

from ..atomic import replacing
from ..errors import SinewError
from . import bvh
from .character import single_out, trim_to_bake
from .rates import gltf_clock


def write_file(path: Path, scene: Any, armature: Any = None, clip: str = "") -> None:
    """Write `path` whole or not at all. Other formats than .blend leave the scene taken apart.

    They hold the simulated `armature` alone, or without one all that the scene shows.
    """
    kind = path.suffix.lower()
    if kind == ".bvh" and not armature:
        raise SinewError(f'"{path}" needs a skeleton, and there is none. Write a .blend or .glb')
    with replacing(path.absolute()) as draft:
        try:
            if kind == ".blend":
                bpy.ops.wm.save_as_mainfile(filepath=str(draft), copy=True, compress=True)
            else:
                _export(draft, scene, armature, clip)
        except RuntimeError as error:
            cause = [line for line in str(error).splitlines() if not line.startswith("Location:")]
            raise SinewError(f'Cannot write "{path}": {cause[-1].strip()}') from error


def _export(path: Path, scene: Any, armature: Any, clip: str) -> None:
    rig = single_out(scene, armature) if armature else None
    for other in bpy.data.scenes:
        other.name = "_"
    scene.name = clip or "Scene"  # both exporters name the clip after the scene
    trim_to_bake(scene)
    kind = path.suffix.lower()
    if kind == ".bvh":
        path.write_text(bvh.text_of(rig, scene), "utf-8")
    elif kind == ".glb":
        with gltf_clock(scene):
            bpy.ops.export_scene.gltf(
                filepath=str(path),
                export_format="GLB",
                use_active_scene=True,
                use_visible=True,
                export_apply=True,
                export_all_influences=True,
                export_animation_mode="SCENE",
                export_anim_scene_split_object=False,
                export_anim_slide_to_zero=True,
            )
    else:
        bpy.ops.export_scene.fbx(
            filepath=str(path),
            use_visible=True,
            apply_scale_options="FBX_SCALE_ALL",
            mesh_smooth_type="FACE",
            add_leaf_bones=False,
            bake_anim_use_all_actions=False,
            bake_anim_use_nla_strips=False,
            bake_anim_simplify_factor=0.0,
            path_mode="COPY",
            embed_textures=True,
        )
