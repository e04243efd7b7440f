"""All takes in one labelled picture or video, for choosing without opening Blender.

It changes how the scene renders, so it is a job's last step.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler, Vector

from .. import api, settings
from ..atomic import replacing
from ..demos import stage
from ..demos.render import render_video, require_graphics
from ..files.faults import Warn
from ..ragdoll.maths.rotation import Array
from ..ragdoll.report.report import Finding
from ..scene import cast
from ..takes import stored

_WIDTH = 320  # of a tile, in pixels
_MOMENTS = 6  # of each take, in a picture
_VIEW = Euler((math.radians(62), 0, math.radians(55)))  # from above, the front and the side
_MARGIN = 1.25  # round the joints, for the flesh


def write_sheet(
    path: Path,
    scene: Scene,
    armature: Object,
    names: list[str],
    progress: Callable[[float], None],
    warn: Warn,
) -> None:
    """A .png has a row of moments for each take. In an .mp4 they play side by side."""
    require_graphics()
    if not any(map(cast.has_surface, cast.followers(scene, armature))):
        warn(Finding(f'"{armature.name}" has no mesh, so "{path}" does not show it', armature.name))
    spans = {name: stored.frames_of(stored.find(scene, name)) for name in names}
    moments = {name: _moments(frames) for name, frames in spans.items()}
    is_video = path.suffix.lower() == ".mp4"
    api.ghost_take(armature, None)
    if not scene.camera:
        _add_camera(scene, armature, moments)
    _set_render(scene)
    with TemporaryDirectory() as folder:
        rows = []
        for row, name in enumerate(names):
            api.show_take(armature, name)
            frames = spans[name] if is_video else moments[name]
            rows.append([_render(scene, name, f, Path(folder, f"{row}_{f}.png")) for f in frames])
            progress((row + 1) / len(names))
        if is_video:
            _write_video(path, scene, rows, Path(folder))
        else:
            whole = _tiled(
                [tile for row in rows for tile in row], _MOMENTS, Path(folder, "all.png")
            )
            with replacing(path) as draft:
                draft.write_bytes(whole.read_bytes())


def _moments(frames: range) -> list[int]:
    """Closer together at the start, where a fall is quick."""
    return [frames[round(share**1.25 * (len(frames) - 1))] for share in np.linspace(0, 1, _MOMENTS)]


def _add_camera(scene: Scene, armature: Object, moments: dict[str, list[int]]) -> None:
    """One for all takes, so that they can be compared."""
    turn, seen = _VIEW.to_matrix(), []
    bodies = [b.name for b in armature.pose.bones if settings.of(b).is_body]  # type: ignore[union-attr]
    for name, frames in moments.items():
        api.show_take(armature, name)
        rig = settings.of(armature).physics_rig
        for frame in frames:
            scene.frame_set(frame)
            seen += [rig.matrix_world @ rig.pose.bones[body].head @ turn for body in bodies]
    low, high = np.min(seen, 0), np.max(seen, 0)
    width = _MARGIN * max(high[0] - low[0], 4 / 3 * (high[1] - low[1]), 1e-3)
    lens = bpy.data.cameras.new("Camera")
    lens.type, lens.ortho_scale = "ORTHO", width
    lens.clip_start, lens.clip_end = 0.01 * width, 20 * width
    place = turn @ Vector((*(low + high)[:2] / 2, high[2] + width))
    scene.camera = camera = stage.add_object(scene, "Camera", lens, place[:])
    camera.rotation_euler = _VIEW
    scene.render.resolution_x, scene.render.resolution_y = 400, 300


def _set_render(scene: Scene) -> None:
    render = scene.render
    height = 2 * max(round(_WIDTH / 2 * render.resolution_y / render.resolution_x), 1)
    render.resolution_x, render.resolution_y, render.resolution_percentage = _WIDTH, height, 100
    stage.light(scene)
    assert scene.display and scene.display.shading
    scene.display.shading.color_type = "OBJECT"
    for obj in scene.objects:
        obj.color = (*(stage.IVORY if cast.is_copy(obj) else stage.GROUND), 1)  # type: ignore[assignment]
        obj.display.show_shadows = cast.is_copy(obj)
    for field in render.bl_rna.properties:
        if field.identifier.startswith("use_stamp"):
            setattr(render, field.identifier, field.identifier in ("use_stamp", "use_stamp_note"))
    render.stamp_font_size, render.stamp_foreground = 16, (1, 1, 1, 1)  # type: ignore[assignment]
    render.use_sequencer = render.use_compositing = False
    render.use_border = render.film_transparent = False
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format, render.image_settings.color_depth = "PNG", "8"


def _render(scene: Scene, name: str, frame: int, path: Path) -> Path:
    scene.frame_set(frame)
    scene.render.stamp_note_text, scene.render.filepath = f"{name}, frame {frame}", str(path)
    bpy.ops.render.render(write_still=True, scene=scene.name)
    return path


def _pixels(path: Path) -> Array:
    """(height, width, 4), from the bottom up."""
    image = bpy.data.images.load(str(path))
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)  # type: ignore[index]
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    pixels[0], pixels[:, 0] = 1, 1  # a white line between tiles
    return pixels


def _tiled(paths: Iterable[Path], columns: int, path: Path) -> Path:
    tiles = list(map(_pixels, paths))
    tiles += [np.ones_like(tiles[0])] * (-len(tiles) % columns)
    rows = [np.hstack(tiles[first : first + columns]) for first in range(0, len(tiles), columns)]
    whole = np.vstack(rows[::-1])
    image = bpy.data.images.new("Takes", whole.shape[1], whole.shape[0])
    image.pixels.foreach_set(whole.ravel())  # type: ignore[arg-type]
    image.file_format = "PNG"
    image.save(filepath=str(path))
    bpy.data.images.remove(image)
    return path


def _write_video(path: Path, scene: Scene, rows: Sequence[list[Path]], folder: Path) -> None:
    """A shorter take holds its last frame."""
    columns, length = math.ceil(math.sqrt(len(rows))), max(map(len, rows))
    pages = [
        _tiled((row[min(page, len(row) - 1)] for row in rows), columns, folder / f"{page}.png")
        for page in range(length)
    ]
    cut = bpy.data.scenes.new("Takes")
    render = cut.render
    assert cut.view_settings
    render.resolution_y, render.resolution_x = _pixels(pages[0]).shape[:2]
    render.resolution_percentage, cut.view_settings.view_transform = 100, "Standard"  # type: ignore[assignment]
    render.fps, render.fps_base = scene.render.fps, scene.render.fps_base
    cut.frame_start, cut.frame_end, cut.camera = 1, length, scene.camera
    editor = cut.sequence_editor_create()
    strips = editor.strips if bpy.app.version >= (4, 4) else editor.sequences  # type: ignore[attr-defined]
    strip = strips.new_image("Takes", str(pages[0]), 1, 1)
    for page in pages[1:]:
        strip.elements.append(page.name)  # type: ignore[union-attr]
    render_video(cut, path)
