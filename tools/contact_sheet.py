"""Tile frames of a .blend file or of a demo into one picture, to judge the motion at a glance."""

import argparse
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Vector
from PIL import Image, ImageDraw

from sinew.addon import demos
from sinew.addon.demos import stage
from sinew.addon.demos.render import require_graphics
from sinew.addon.errors import SinewError


def open_scene(source: str) -> Any:
    """The scene of a .blend file, or that of a demo, newly baked."""
    import addon_utils  # on the path only once bpy is imported

    addon_utils.enable("sinew", default_set=True)
    if source.endswith(".blend"):
        if not Path(source).is_file():
            raise SinewError(f'There is no file "{source}".')
        bpy.ops.wm.open_mainfile(filepath=source)
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        assert bpy.context.scene
        print(demos.build(source, bpy.context.scene))
    return bpy.context.scene


def render_frames(scene: Any, frames: Sequence[int], size: Sequence[int]) -> Iterator[Image.Image]:
    require_graphics()
    render = scene.render
    render.engine = "BLENDER_WORKBENCH"
    render.resolution_x, render.resolution_y, render.resolution_percentage = *size, 100
    if bpy.app.version >= (5, 0):
        render.image_settings.media_type = "IMAGE"
    render.image_settings.file_format = "PNG"
    with TemporaryDirectory() as folder:
        render.filepath = str(Path(folder, "frame.png"))
        for frame in frames:
            scene.frame_set(frame)
            bpy.ops.render.render(write_still=True)
            yield Image.open(render.filepath).convert("RGB")


def contact_sheet(
    scene: Any, frames: Sequence[int], columns: int, size: Sequence[int]
) -> Image.Image:
    width, height = (side + 2 for side in size)
    rows = math.ceil(len(frames) / columns)
    sheet = Image.new("RGB", (min(columns, len(frames)) * width - 2, rows * height - 2), "white")
    for index, picture in enumerate(render_frames(scene, frames, size)):
        ImageDraw.Draw(picture).text((6, 3), str(frames[index]), "black", font_size=14)
        sheet.paste(picture, (index % columns * width, index // columns * height))
    return sheet


def follow_character(scene: Any, frames: Sequence[int], turn: float = 0.0) -> None:
    """Add a level camera that keeps the simulated characters in view, from their side.

    It has no perspective, so a wall or floor shows as a section and contact can be judged.
    """
    rigs = [item for item in scene.objects if item.type == "ARMATURE"]
    rigs = [rig for rig in rigs if rig.sinew.source] or rigs
    if not rigs:
        raise SinewError(f'The scene "{scene.name}" has no camera, and no armature to follow.')
    clouds = []
    for frame in frames:
        scene.frame_set(frame)
        clouds.append(np.array([point for rig in rigs for point in _joints(rig)]))
    centers = np.array([(cloud.min(0) + cloud.max(0)) / 2 for cloud in clouds])
    size = max(float(np.ptp(cloud, axis=0).max()) for cloud in clouds) or 1.0
    colliders = [item for item in scene.objects if item.type == "MESH" and _collides(item)]

    stage.light(scene)
    scene.display.shading.show_shadows = False
    scene.display.shading.color_type = "OBJECT"
    for item in scene.objects:
        item.color = (*(stage.IVORY if item.sinew.source else stage.RED), 1)
    for collider in colliders:
        collider.color = (*stage.BLUE, 0.35)
        collider.hide_render = False

    lens = bpy.data.cameras.new("Camera")
    camera = scene.camera = stage.add_object(scene, "Camera", lens)
    lens.type, lens.sensor_fit = "ORTHO", "VERTICAL"
    lens.ortho_scale, lens.clip_end = 1.5 * size, 2000 * size
    heading = _side_heading(colliders, centers) + math.radians(turn)
    camera.rotation_euler = Euler((math.pi / 2, 0, heading))
    back = camera.rotation_euler.to_matrix() @ Vector((0, 0, 200 * size))
    for frame, center in zip(frames, centers, strict=True):
        camera.location = Vector(center) + back
        camera.keyframe_insert("location", frame=frame)


def _collides(item: Any) -> bool:
    return any(holder.sinew.is_collider for holder in (item, *item.users_collection))


def _joints(rig: Any) -> list[Vector]:
    source = rig.sinew.source or rig
    bodies = {bone.name for bone in source.pose.bones if bone.sinew.is_body}
    bones = [bone for bone in rig.pose.bones if bone.name in bodies] or rig.pose.bones
    return [rig.matrix_world @ bone.head for bone in bones]


def _side_heading(colliders: Sequence[Any], path: Any) -> float:
    """Look along the upright face that looms largest, or else across the path travelled."""
    across, largest = path[-1] - path[0], 0.0
    for collider in filter(lambda item: _rises(item, path), colliders):
        stretch = collider.matrix_world.to_3x3().adjugated().transposed()
        for face in collider.data.polygons:
            normal = stretch @ face.normal * face.area
            distance = (collider.matrix_world @ face.center - Vector(path.mean(0))).length
            if abs(normal.z) < 0.1 * normal.length and normal.length > largest * distance:
                across, largest = normal, normal.length / max(distance, 1e-6)
    return math.atan2(across[1], across[0]) % math.pi


def _rises(collider: Any, path: Any) -> bool:
    """Whether it is more than a floor."""
    top = max((collider.matrix_world @ Vector(corner)).z for corner in collider.bound_box)
    return bool(top > path[:, 2].min())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help=f"a .blend file, or one of: {', '.join(demos.NAMES)}")
    parser.add_argument("-o", "--output", type=Path, default=Path("sheet.png"))
    parser.add_argument("--count", type=int, default=12, help="how many frames to show")
    parser.add_argument("--range", type=int, nargs=2, metavar=("FIRST", "LAST"))
    parser.add_argument("--columns", type=int, default=4)
    parser.add_argument("--size", type=int, nargs=2, default=(400, 300), help="of one frame")
    parser.add_argument("--follow", action="store_true", help="ignore the scene's camera")
    parser.add_argument("--turn", type=float, default=0, help="degrees around the followed figure")
    options = parser.parse_args()
    if min(options.count, options.columns, *options.size) < 1:
        parser.error("--count, --columns and --size must be at least 1")
    try:
        scene = open_scene(options.source)
        first, last = options.range or (scene.frame_start, scene.frame_end)
        frames = sorted({round(frame) for frame in np.linspace(first, last, options.count)})
        if options.follow or not scene.camera:
            follow_character(scene, frames, options.turn)
        contact_sheet(scene, frames, options.columns, options.size).save(options.output)
    except SinewError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
