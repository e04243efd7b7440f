"""Write the baked scene as a .blend, or one character of it for a game engine."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..atomic import replacing
from ..errors import SinewError
from ..scene.timing import frame_range, frame_rate, metres_per_unit
from . import addons, bvh, gltf
from .character import StandIn, on_stage, standing_in
from .faults import Warn, cause_of
from .footage import Footage, NamedClip, film
from .rates import gltf_clock, retime
from .reel import UPRIGHT, Rooting, key_reel
from .root_motion import Root, find_root, with_root_motion
from .shapes import flatten_scene
from .textures import named_textures

Spans = dict[str, range]  # the frames of each clip, by its name


def write_file(
    path: Path, scene: Scene, armature: Object | None = None, clip: str = "", warn: Warn = print
) -> None:
    """Write `path` whole or not at all.

    Other formats than .blend hold the simulated `armature` alone. Without one they hold all that
    the scene shows, and leave it taken apart.
    """
    kind, name = path.suffix.lower(), clip or "Scene"
    if kind == ".blend":
        with _writing(path) as draft:
            _save(draft, path)
    elif armature:
        write_clips(path, scene, armature, [NamedClip(name, frame_range(scene))], warn)
    elif kind == ".bvh":
        raise SinewError(f'"{path}" needs a skeleton, and there is none. Write a .blend or .glb')
    else:
        with _writing(path) as draft:
            spans = {name: _spend(scene, name)}
            flatten_scene(scene, warn)
            _export(draft, kind, scene, spans)


def write_clips(
    path: Path,
    scene: Scene,
    armature: Object,
    clips: list[NamedClip],
    warn: Warn = print,
    root_motion: bool = False,
    trim: bool = False,
) -> None:
    """Write `armature`, simulated, with these clips, whole or not at all. Nothing is changed."""
    with standing_in(scene, armature) as stand_in:
        reel, fps = [_footage(scene, stand_in, clip) for clip in clips], frame_rate(scene)
        if trim:
            reel = [footage.until_rest(list(stand_in.parents), fps) for footage in reel]
        root = find_root(scene, armature, stand_in.parents) if root_motion else None
        reel = with_root_motion(reel, root, fps) if root else reel
        named = dict(zip((clip.name for clip in clips), reel, strict=True))
        write_reel(path, scene, stand_in, named, warn, root, clips[0].frames[0])


def write_reel(
    path: Path,
    scene: Scene,
    stand_in: StandIn,
    reel: Mapping[str, Footage],
    warn: Warn,
    root: Root | None,
    first: int = 0,
    additive: Collection[str] = (),
    extras: Mapping[str, gltf.Document] | None = None,
) -> None:
    """Write sampled clips, which have the track of any `root`. It uses up `stand_in`."""
    kind, first = path.suffix.lower(), max(first, 0)  # a scene cannot start before frame 0
    if kind == ".bvh" and len(reel) > 1:
        raise SinewError(f'Cannot write "{path}": a BVH holds one clip. Write a .glb or .fbx')
    spans = dict(zip(reel, _in_a_row(reel.values(), first), strict=True))
    whole = Footage.join(list(reel.values()))
    frames = range(first, first + len(whole))
    rows = [slice(spans[name].start - first, spans[name].stop - first) for name in additive]
    with _writing(path) as draft, on_stage(scene, stand_in, next(iter(reel))) as stage:
        rooting = _rooting(stand_in.rig, root, kind, metres_per_unit(scene)) if root else None
        stage.frame_set(first)
        key_reel(stand_in, whole, frames, warn, rooting, rows)
        _set_range(stage, frames)
        if kind == ".bvh":
            draft.write_text(bvh.text_of(stand_in.rig, stage), "utf-8")
            return
        if kind == ".fbx" and len(spans) > 1:
            _cut_into_strips(stand_in.rig, spans)
        _export(draft, kind, stage, spans, in_centimetres=bool(root))
        if extras and kind == ".glb":
            gltf.add_clip_extras(draft, extras)


def _footage(scene: Scene, stand_in: StandIn, clip: NamedClip) -> Footage:
    if clip.footage:
        return clip.footage
    if clip.cue:
        clip.cue(stand_in.rig)
    return film(scene, stand_in.rig, stand_in.parts, clip.times or clip.frames)


def _rooting(rig: Object, root: Root, kind: str, metres: float) -> Rooting:
    """Engines find a node by its name. Unreal takes the object for the root, unless so named."""
    if kind == ".fbx" or rig.name == root.name:
        rig.rename("Armature", mode="ALWAYS")
    if kind != ".fbx":
        return Rooting(root, np.eye(4))
    return Rooting(root, UPRIGHT @ np.diag([*[0.01 / metres] * 3, 1]), keeps_axes=root.is_epic)


@contextmanager
def _writing(path: Path) -> Iterator[Path]:
    # An FBX names the folder of its textures after the stem.
    with replacing(path.absolute(), keep_stem=path.suffix.lower() == ".fbx") as draft:
        try:
            yield draft
        except RuntimeError as error:
            raise SinewError(f'Cannot write "{path}": {cause_of(error)}') from error


def _save(draft: Path, path: Path) -> None:
    # A file that replaces itself keeps its relative paths, also if it was opened through a link.
    is_itself = bool(bpy.data.filepath) and path.resolve() == Path(bpy.data.filepath).resolve()
    bpy.ops.wm.save_as_mainfile(
        filepath=str(draft), copy=True, compress=True, relative_remap=not is_itself
    )


def _in_a_row(reel: Iterable[Footage], first: int) -> Iterator[range]:
    for footage in reel:
        yield range(first, first + len(footage))
        first += len(footage)


def _spend(scene: Scene, name: str) -> range:
    """Make the whole of `scene` the clip `name`, over the baked frames. Returns its frames."""
    scene.rename(name, mode="ALWAYS")  # the FBX exporter names the clip after the scene
    frames = frame_range(scene)
    if delay := max(-frames[0], 0):
        retime(bpy.data.actions, delay=delay)
    frames = range(frames.start + delay, frames.stop + delay)
    _set_range(scene, frames)
    return frames


def _set_range(scene: Scene, frames: range) -> None:
    scene.frame_start, scene.frame_end, scene.frame_step = frames[0], frames[-1], 1
    scene.frame_set(frames[0])


def _cut_into_strips(rig: Object, spans: Spans) -> None:
    """The FBX exporter makes a clip of the whole scene for each NLA strip."""
    animation = rig.animation_data
    assert animation and animation.action
    for name, frames in spans.items():
        strip = animation.nla_tracks.new().strips.new(name, frames[0], animation.action)
        strip.name, strip.extrapolation = name, "NOTHING"
        strip.action_frame_end, strip.action_frame_start = frames[-1], frames[0]
        strip.frame_start_raw, strip.frame_end_raw = frames[0], frames[-1]


def _export(
    path: Path, kind: str, scene: Scene, spans: Spans, in_centimetres: bool = False
) -> None:
    addons.require_for(kind)
    if kind == ".glb":
        _export_glb(path, scene, spans)
    else:
        with named_textures():
            _export_fbx(path, spans, in_centimetres)


def _export_glb(path: Path, scene: Scene, spans: Spans) -> None:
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
    if len(spans) > 1:
        gltf.split_clip(path, {name: len(frames) for name, frames in spans.items()})


def _export_fbx(path: Path, spans: Spans, in_centimetres: bool) -> None:
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        use_visible=True,
        apply_scale_options="FBX_SCALE_NONE" if in_centimetres else "FBX_SCALE_ALL",
        mesh_smooth_type="FACE",
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=len(spans) > 1,
        bake_anim_simplify_factor=0.0,
        path_mode="COPY",
        embed_textures=True,
    )
