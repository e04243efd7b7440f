"""A demo's set: objects, colors, floor, camera and light."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import ID, Material, Object, Scene
from mathutils import Vector
from numpy.typing import ArrayLike

from .. import settings
from ..scene.curves import writable_channels, write_keys
from ..scene.typed import present
from .meshes import Array, Geometry, box, spline

Color = tuple[float, float, float]

IVORY: Color = (1.0, 0.86, 0.68)  # what is simulated
RED: Color = (0.95, 0.08, 0.05)  # what was animated
BLUE: Color = (0.2, 0.42, 0.68)  # what is in the way
AMBER: Color = (0.95, 0.52, 0.08)
CHARCOAL: Color = (0.05, 0.06, 0.08)
GROUND: Color = (0.24, 0.25, 0.27)
SKY: Color = (0.3, 0.37, 0.46)


def begin(scene: Scene, frames: int, sky: Color = SKY) -> None:
    """Set the frame range, at 30 frames a second, and the look that all demos share."""
    scene.frame_start, scene.frame_end = 1, frames
    scene.render.fps, scene.render.fps_base = 30, 1.0
    scene.render.resolution_x, scene.render.resolution_y = 960, 540
    scene.render.resolution_percentage = 100
    light(scene, sky)


def light(scene: Scene, sky: Color = SKY) -> None:
    """Render with Workbench, which is quick and needs no lamps, in the materials' colors."""
    assert scene.display and scene.display.shading and scene.view_settings
    scene.render.engine = "BLENDER_WORKBENCH"  # type: ignore[assignment]
    scene.display.render_aa = "FXAA"
    scene.display.light_direction = (0.3, 0.89, -0.35)  # Y is up here
    scene.view_settings.view_transform = "Standard"  # type: ignore[assignment]
    scene.view_settings.exposure = 0.9
    scene.render.dither_intensity = 0.0
    shading = scene.display.shading
    shading.light, shading.color_type = "STUDIO", "MATERIAL"
    shading.studio_light = "outdoor.sl"  # type: ignore[assignment]
    shading.show_shadows, shading.shadow_intensity = True, 0.4
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = sky


def material(color: Sequence[float]) -> Material:
    """A new plain material. A fourth component below 1 makes it see-through."""
    made = bpy.data.materials.new("Paint")
    made.diffuse_color = (*color, 1.0)[:4]  # type: ignore[assignment]
    made.roughness = 0.55
    return made


def paint(target: Object, color: Sequence[float]) -> None:
    """Color one object, and not the others that share its mesh."""
    slot = target.material_slots[0]
    slot.link = "OBJECT"
    slot.material = material(color)


def add_object(
    scene: Scene, name: str, data: ID | None = None, at: Sequence[float] = (0, 0, 0)
) -> Object:
    """An object in the scene; with no `data`, an empty."""
    made = bpy.data.objects.new(name, data)
    made.location = at
    made.empty_display_size = 0.2
    scene.collection.objects.link(made)
    return made


def add_mesh(
    scene: Scene,
    name: str,
    shape: Geometry,
    color: Sequence[float],
    at: Sequence[float] = (0, 0, 0),
) -> Object:
    """A mesh object, shaded smooth except at its corners."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(shape.vertices.tolist(), [], shape.faces, shade_flat=False)
    mesh.set_sharp_from_angle(angle=math.radians(55))
    mesh.materials.append(material(color))
    return add_object(scene, name, mesh, at)


def add_collider(
    scene: Scene,
    name: str,
    shape: Geometry,
    color: Sequence[float] = BLUE,
    at: Sequence[float] = (0, 0, 0),
) -> Object:
    collider = add_mesh(scene, name, shape, color, at)
    settings.of(collider).is_collider = True
    return collider


def add_floor(scene: Scene, size: float = 40.0) -> Object:
    """A slab to stand on, with its top at z = 0, and tiled so that travel shows."""
    tile, half = size / 40, size / 2
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    cells = [(x, y, 0) for x in range(40) for y in range(x % 2, 40, 2)]
    points = (np.array(cells)[:, None] + corners).reshape(-1, 3) * tile - (half, half, -0.001)
    checker = Geometry(points, np.arange(len(points)).reshape(-1, 4).tolist())
    tiles = add_mesh(scene, "Floor Tiles", checker, [0.9 * part for part in GROUND])
    floor = add_collider(scene, "Floor", box((size, size, 0.4), (0, 0, -0.2)), GROUND)
    floor.display.show_shadows = tiles.display.show_shadows = False
    return floor


def add_camera(
    scene: Scene, at: Sequence[float], toward: Sequence[float], lens: float = 50.0
) -> Object:
    optics = bpy.data.cameras.new("Camera")
    optics.lens = lens
    camera = add_object(scene, "Camera", optics, at)
    camera.rotation_euler = (Vector(toward) - Vector(at)).to_track_quat("-Z", "Y").to_euler()
    scene.camera = camera
    return camera


def constrain(obj: Object, kind: str, **values: object) -> None:
    constraint = obj.constraints.new(kind)  # type: ignore[arg-type]
    for name, value in values.items():
        setattr(constraint, name, value)


def track(camera: Object, frames: ArrayLike, offsets: ArrayLike) -> None:
    """Move the camera from its place by one offset for each of `frames`."""
    write_keys(camera, "location", frames, np.add(camera.location[:], offsets))


def eased(keys: dict[int, float], frames: ArrayLike) -> Array:
    """The value at `frames` of a curve that eases in and out of each key."""
    times, values = list(keys), np.array([*keys.values()])[:, None]
    return spline(times, values, 0 * values, np.clip(frames, times[0], times[-1]))[:, 0]


def key_eased(target: Object, data_path: str, keys: dict[int, float], axis: int) -> None:
    """Key one axis of a property as an animator would: a few keys, which ease in and out."""
    curve = writable_channels(target).new(data_path, index=axis)
    for frame, value in keys.items():
        present(curve.keyframe_points.insert(frame, value)).interpolation = "BEZIER"
