"""The shots that are timed. Each function builds one in an empty file, set up but not baked."""

from pathlib import Path
from typing import Any, cast

import bmesh
import bpy
import numpy as np

import sinew
from sinew.addon import settings
from sinew.addon.demos import motion, stage
from sinew.addon.demos.mannequin import build_mannequin
from sinew.addon.demos.meshes import box, prism
from sinew.addon.scene.curves import write_keys

FPS = 30
RIGS = Path(__file__).resolve().parents[2] / "shared" / "rigs"
_LANE = 3.0  # metres between characters


def runner(frames: int = 150) -> Any:
    """The mannequin runs, and the animation ends half a metre beyond a wall."""
    return _mannequins(motion.run, frames, 1, travel=2.5, wall=2.0)


def downloaded(frames: int) -> Any:
    """GDQuest's Mannequiny, a game character of 45 bones, stands. None if the file is absent."""
    if not (path := RIGS / "mannequiny.glb").is_file():
        print(f"Skipped: there is no {path}")
        return None
    scene = _empty_scene(frames)
    bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    armature = next(obj for obj in scene.objects if obj.type == "ARMATURE")
    armature.animation_data.action = bpy.data.actions["idle"]
    _add_floor_and_wall(scene, -50)
    return armature


def leaners(frames: int = 300, count: int = 1) -> Any:
    """Mannequins walk on the spot against a wall, which they touch throughout."""
    return _mannequins(motion.walk, frames, count, travel=0.2, wall=0.05)


def in_a_set(triangles: int) -> Any:
    """The runner on bumpy ground, of which it touches a corner: 3,200 triangles, 4 m square."""
    armature = runner()
    bpy.data.objects.remove(bpy.data.objects["Floor"])
    cells = round((triangles / 2) ** 0.5)
    x, y = np.mgrid[: cells + 1, : cells + 1].reshape(2, -1) * 0.1 - [[2], [3]]
    first = (np.arange(cells)[:, None] * (cells + 1) + np.arange(cells)).ravel()
    quads = np.stack([first, first + cells + 1, first + cells + 2, first + 1], 1)
    mesh = bpy.data.meshes.new("Ground")
    points = np.stack([x, y, 0.005 * np.sin(3 * x) * np.sin(3 * y)], 1)
    mesh.from_pydata(points.tolist(), [], quads.tolist())
    assert bpy.context.scene
    settings.of(stage.add_object(bpy.context.scene, "Ground", mesh)).is_collider = True
    return armature


def fall_on(shape: str, triangles: int, frames: int = 60) -> Any:
    """The mannequin falls limp on a "ball", or on a "rock" with hollows. Both are 2 m across."""
    scene = _empty_scene(frames)
    armature = _faller(scene, "Mannequin", (0.1, 0.1, 2.2), frame=2)
    _add_floor_and_wall(scene, -50)
    _add_ball(scene, triangles, (1, 1, 1), 0.08 * (shape == "rock")).location.z = 1
    return armature


def rider(triangles: int, speed: float, frames: int = 30) -> Any:
    """The mannequin falls limp on a vehicle with hollows, which keeps its `speed` in m/s."""
    scene = _empty_scene(frames)
    armature = _faller(scene, "Mannequin", (0, 0, 0.55), frame=2)
    armature.parent = vehicle = _add_ball(scene, triangles, (2, 3, 0.5), 0.08)
    _carry(vehicle, frames, (0, 0, 0), (0, -speed * (frames - 1) / FPS, 0))
    return armature


def pile(count: int = 20, frames: int = 120) -> Any:
    """Mannequins in rows of four are pushed down a staircase, one row onto the next."""
    scene, steps, rise, tread = _empty_scene(frames), 15, 0.19, 0.24
    outline = [(-2.0, 0.0), (-2.0, steps * rise)]
    outline += [(i * tread, (steps - i - down) * rise) for i in range(steps) for down in (0, 1)]
    settings.of(stage.add_collider(scene, "Stairs", prism(outline, 5.0))).friction = 0.25
    _add_floor_and_wall(scene, -50)
    for index in range(count):
        row, place = divmod(index, 4)
        at = 0.8 * (place - 1.5) + 0.1 * row, (2 * row - 0.5) * tread, (steps - 2 * row) * rise
        armature = _faller(scene, f"Mannequin {index}", at, frame=5)
        sinew.add_hit(armature, "chest", 5, (0.1 * (1.5 - place), 1, 0)).sinew.hit.speed = 6.0
    return armature


def dense_runner(vertices: int) -> Any:
    """The runner, with its skin subdivided to at least so many vertices."""
    armature = runner()
    mesh, edited = armature.children[0].data, bmesh.new()
    edited.from_mesh(mesh)
    cuts = int((vertices / len(edited.verts)) ** 0.5)
    bmesh.ops.subdivide_edges(edited, edges=edited.edges[:], cuts=cuts, use_grid_fill=True)
    edited.to_mesh(mesh)
    return armature


def rigify_runner(frames: int = 150) -> Any:
    """Rigify's full human, with a tube of skin on each bone of its body, walks into a wall."""
    import addon_utils  # on the path only once bpy is imported

    scene, operators = _empty_scene(frames), bpy.ops
    addon_utils.enable("rigify", default_set=True)
    operators.object.armature_human_metarig_add()  # type: ignore[attr-defined]
    operators.pose.rigify_generate()  # type: ignore[attr-defined]
    operators.object.mode_set(mode="OBJECT")
    bpy.data.objects.remove(bpy.data.objects["metarig"])
    rig: Any = bpy.data.objects["rig"]
    for bone in rig.data.bones:
        if bone.use_deform and bone.length > 0.03 and bone.head_local.z < 1.76:
            _add_flesh(scene, rig, bone)
    rows = np.arange(1, frames + 1)
    for side, phase in (("L", 0), ("R", np.pi)):
        turn = 2 * np.pi * rows / FPS + phase
        step = np.stack([0 * turn, -0.2 * np.sin(turn), 0.1 * np.cos(turn).clip(0) ** 2], 1)
        write_keys(rig, f'pose.bones["foot_ik.{side}"].location', rows, step)
        write_keys(rig, f'pose.bones["hand_ik.{side}"].location', rows, step[:, [1, 0, 0]] / 2)
    write_keys(rig, 'pose.bones["torso"].location', [1], [(0, 0, -0.06)])
    _carry(rig, frames, (0, 0, 0), (0, -2.5, 0))
    sinew.setup(rig, reflexes=True, falls=False)
    _add_floor_and_wall(scene, -1.9)
    return rig


def _mannequins(gait: Any, frames: int, count: int, travel: float, wall: float) -> Any:
    scene = _empty_scene(frames)
    for lane in range(count):
        armature = build_mannequin(scene, f"Mannequin {lane}")
        gait(armature, frames, in_place=True)
        _carry(armature, frames, (lane * _LANE, 0, 0), (lane * _LANE, -travel, 0))
        sinew.setup(armature, reflexes=True, falls=False)
    _add_floor_and_wall(scene, -wall)
    return armature


def _faller(scene: Any, name: str, at: tuple[float, ...], frame: int) -> Any:
    """A mannequin that stands, and has lost all its strength by `frame`."""
    armature = build_mannequin(scene, name)
    armature.location = at
    motion.stand(armature, scene.frame_end)
    sinew.setup(armature, reflexes=True, falls=False)
    write_keys(armature, "sinew.strength", [frame - 1, frame], [1, 0])
    return armature


def _add_ball(scene: Any, triangles: int, radii: tuple[float, ...], dents: float) -> Any:
    """A UV sphere as a collider, with waves of `dents` times its radius."""
    rings, edited, mesh = round((triangles / 4) ** 0.5), bmesh.new(), bpy.data.meshes.new("Ball")
    bmesh.ops.create_uvsphere(edited, u_segments=2 * rings, v_segments=rings + 1, radius=1)
    for vertex in edited.verts:
        point = np.array(vertex.co)
        vertex.co = point * radii * (1 + dents * np.prod(np.sin(5 * point + 1)))
    edited.to_mesh(mesh)
    ball = stage.add_object(scene, "Ball", mesh)
    settings.of(ball).is_collider = True
    return ball


def _empty_scene(frames: int) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene: Any = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, 1, frames
    return scene


def _carry(obj: Any, frames: int, start: tuple[float, ...], end: tuple[float, ...]) -> None:
    write_keys(obj, "location", [1, frames], [start, end])


def _add_floor_and_wall(scene: Any, y: float) -> None:
    stage.add_collider(scene, "Floor", box((200, 200, 0.4)), at=(0, 0, -0.2))
    stage.add_collider(scene, "Wall", box((200, 0.4, 6)), at=(0, y - 0.2, 2))


def _add_flesh(scene: Any, rig: Any, bone: Any) -> None:
    radius = 0.11 if "spine" in bone.name and bone.head_local.z < 1.6 else bone.length / 5
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    rings = [
        (radius * np.cos(turn), y, radius * np.sin(turn), 1)
        for y in (0, bone.length)
        for turn in turns
    ]
    points = (np.array(rings) @ np.array(bone.matrix_local).T)[:, :3]
    faces = [(i, (i + 1) % 12, (i + 1) % 12 + 12, i + 12) for i in range(12)]
    mesh = bpy.data.meshes.new(bone.name)
    mesh.from_pydata(points.tolist(), [], faces)
    flesh = stage.add_object(scene, bone.name, mesh)
    flesh.vertex_groups.new(name=bone.name).add(range(len(points)), 1, "REPLACE")
    cast(bpy.types.ArmatureModifier, flesh.modifiers.new("Armature", "ARMATURE")).object = rig
