"""A private scene whose rigid body world is stepped from Python.

Callers speak metres and kilograms. Inside, the cast is moved to the origin and scaled to about
human size, because Bullet has single precision and fixed tolerances.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

from ...errors import SinewError
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.shot import Shot

_NAME = ".Sinew"
_SUBSTEPS = 8  # of Bullet, in each step of the motors
_ITERATIONS = 3  # for each that the Shot asks for: long chains converge slowly
_LEAST_ITERATIONS = 20  # with fewer, a limb does not carry its own weight
_LAST_FRAME = 1_048_574
_KINDS = ("scenes", "objects", "meshes", "collections")


class PrivateScene:
    """Use it only inside `entered`, and always `close` it."""

    def __init__(self, shot: Shot, steps: int) -> None:
        self._shot, self.timestep = shot, 1 / (shot.fps * steps)
        lead = max(shot.characters, key=lambda character: (not character.prop, character.size))
        self.length = 2.0 ** round(np.log2(1.8 / lead.size))  # its units to one metre
        self.mass = 2.0 ** round(np.log2(64 / lead.mass))
        self._origin = lead.motion.position[:, 0].mean(0)
        self._made: set[int] = set()
        self._scene_id, self._frame = 0, 1

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Blender resets the cache of the context's scene on each write to any rigid body."""
        if is_new := not self._made:
            self._scene = self._own(bpy.data.scenes.new(_NAME))
            self._scene_id = self._scene.session_uid
        scenes = (scene for scene in bpy.data.scenes if scene.session_uid == self._scene_id)
        scene = next(scenes, None)
        if scene is None or scene.frame_current != self._frame:
            raise SinewError("The bake was interrupted by an undo or by loading a file. Bake again")
        with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
            if is_new:
                self._add_world()
            yield

    @contextmanager
    def time_stopped(self) -> Iterator[None]:
        """Bodies are still pushed out of each other, but neither fall nor keep any speed."""
        self._stop_time(True)
        yield
        self._stop_time(False)

    def close(self) -> None:
        """Goes by number, since an undo or a file load may have freed what was made."""
        scenes, *others = (
            [block for block in getattr(bpy.data, kind) if block.session_uid in self._made]
            for kind in _KINDS
        )
        for scene in scenes:  # first, or Blender crashes
            bpy.data.scenes.remove(scene)
        bpy.data.batch_remove([block for blocks in others for block in blocks])

    def add_body(
        self, points: Array, pose: Pose, triangles: Array | None = None, is_passive: bool = False
    ) -> Any:
        """The hull of `points`, or a surface if there are `triangles`."""
        mesh = self._own(bpy.data.meshes.new(_NAME))
        faces = [] if triangles is None else triangles.tolist()
        mesh.from_pydata((points * self.length).tolist(), [], faces)
        obj = self._add_object(mesh, self._world.collection, pose)
        rigid = obj.rigid_body
        rigid.type = "PASSIVE" if is_passive else "ACTIVE"
        rigid.collision_shape = "CONVEX_HULL" if triangles is None else "MESH"
        rigid.use_margin, rigid.collision_margin = True, 0.0
        rigid.linear_damping = rigid.angular_damping = 0.0
        return obj

    def add_constraint(self, kind: str, first: Any, second: Any, pose: Pose) -> Any:
        constraint = self._add_object(None, self._world.constraints, pose).rigid_body_constraint
        constraint.type, constraint.object1, constraint.object2 = kind, first, second
        return constraint

    @property
    def body_count(self) -> int:
        return len(self._world.collection.objects)

    def start(self) -> None:
        """Blender fixes each constraint on its two bodies as they stand now."""
        bpy.context.evaluated_depsgraph_get()  # only the active graph simulates
        self._scene.frame_set(self._frame)
        self.step()

    def step(self) -> None:
        self._frame += 1
        self._scene.frame_set(self._frame)

    def set_gravity(self, gravity: Array) -> None:
        if not np.allclose(self._scene.gravity, gravity * self.length):
            self._scene.gravity = gravity * self.length

    def place(self, obj: Any, pose: Pose) -> None:
        obj.location = (pose.position - self._origin) * self.length
        obj.rotation_quaternion = pose.rotation

    def reshape(self, obj: Any, points: Array, sides: Array) -> None:
        """Give a body the hull of as many other `points`, and the inertia of a box with `sides`.

        Blender takes the inertia from the box around the mesh, without the object's scale.
        """
        obj.scale = scale = np.ptp(points, axis=0) / sides
        obj.data.vertices.foreach_set("co", (points * self.length / scale).ravel())
        obj.data.update()
        obj.rigid_body.use_margin = True  # any write to it rebuilds the shape

    def poses(self) -> Pose:
        """Of all bodies, in the order in which they were added."""
        values = np.empty(16 * self.body_count, np.float32)
        self._world.collection.objects.foreach_get("matrix_world", values)
        matrices = values.reshape(-1, 4, 4).swapaxes(1, 2).astype(float)
        position = matrices[:, :3, 3] / self.length + self._origin
        return Pose(
            position, rot.from_matrix(rot.unit(matrices[:, :3, :3].swapaxes(1, 2)).swapaxes(1, 2))
        )

    def _add_world(self) -> None:
        scene = self._scene
        scene.render.fps, scene.render.fps_base = 1000, 1.0
        bpy.ops.rigidbody.world_add()
        self._world = world = scene.rigidbody_world
        world.time_scale = 1000 * self.timestep
        world.substeps_per_frame = _SUBSTEPS
        world.solver_iterations = max(_ITERATIONS * self._shot.iterations, _LEAST_ITERATIONS)
        world.use_split_impulse = True
        world.point_cache.frame_end = _LAST_FRAME
        # Linked to the scene, the constraints would be simulated as copies, which a write frees.
        world.collection, world.constraints, world.effector_weights.collection = (
            self._own(bpy.data.collections.new(_NAME)) for _ in range(3)
        )
        self.anchor = self.add_body(np.eye(3), Pose(self._origin, rot.IDENTITY), is_passive=True)
        self.anchor.rigid_body.collision_collections = [False] * 20

    def _stop_time(self, is_stopped: bool) -> None:
        self._scene.use_gravity = not is_stopped
        for obj in self._world.collection.objects:
            obj.rigid_body.linear_damping = obj.rigid_body.angular_damping = float(is_stopped)

    def _add_object(self, mesh: Any, collection: Any, pose: Pose) -> Any:
        obj = self._own(bpy.data.objects.new(f"{_NAME} {len(self._made)}", mesh))
        obj.rotation_mode = "QUATERNION"
        collection.objects.link(obj)
        self._scene.collection.objects.link(obj)
        self.place(obj, pose)
        return obj

    def _own(self, block: Any) -> Any:
        block.is_runtime_data = True  # a file that is saved meanwhile leaves it out
        self._made.add(block.session_uid)
        return block
