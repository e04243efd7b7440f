"""Write the baked scene as a .blend, or one character of it for a game engine."""

from pathlib import Path

import bpy
from bpy.types import Object, Scene

from ..atomic import replacing
from ..errors import SinewError
from ..scene.timing import metres_per_unit
from . import addons, bvh, gltf
from .character import single_out, trim_to_bake
from .faults import Warn, cause_of
from .rates import gltf_clock
from .shapes import flatten_shapes


def write_file(
    path: Path, scene: Scene, armature: Object | None = None, clip: str = "", warn: Warn = print
) -> None:
    """Write `path` whole or not at all. Other formats than .blend leave the scene taken apart.

    They hold the simulated `armature` alone, or without one all that the scene shows.
    """
    kind = path.suffix.lower()
    if kind == ".bvh" and not armature:
        raise SinewError(f'"{path}" needs a skeleton, and there is none. Write a .blend or .glb')
    # An FBX names the folder of its textures after the stem.
    with replacing(path.absolute(), keep_stem=kind == ".fbx") as draft:
        try:
            if kind == ".blend":
                _save(draft, path)
            elif kind == ".bvh":
                draft.write_text(bvh.text_of(_stage(scene, armature, clip), scene), "utf-8")
            else:
                addons.enable_for(kind)
                _stage(scene, armature, clip)
                flatten_shapes(scene, warn)
                _EXPORTERS[kind](draft, scene)
        except RuntimeError as error:
            raise SinewError(f'Cannot write "{path}": {cause_of(error)}') from error


def _save(draft: Path, path: Path) -> None:
    # A file that replaces itself keeps its relative paths, also if it was opened through a link.
    is_itself = bool(bpy.data.filepath) and path.resolve() == Path(bpy.data.filepath).resolve()
    bpy.ops.wm.save_as_mainfile(
        filepath=str(draft), copy=True, compress=True, relative_remap=not is_itself
    )


def _stage(scene: Scene, armature: Object | None, clip: str) -> Object | None:
    """Cut the scene down to what is exported. Returns the rig that stands in for `armature`."""
    rig = single_out(scene, armature) if armature else None
    for other in bpy.data.scenes:
        other.name = "_"
    scene.name = clip or "Scene"  # both exporters name the clip after the scene
    trim_to_bake(scene)
    return rig


def _export_glb(path: Path, scene: Scene) -> None:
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
    if metres_per_unit(scene) != 1:  # glTF is in metres, and the exporter writes scene units
        gltf.scale_lengths(path, metres_per_unit(scene))


def _export_fbx(path: Path, _: Scene) -> None:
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


_EXPORTERS = {".glb": _export_glb, ".fbx": _export_fbx}
