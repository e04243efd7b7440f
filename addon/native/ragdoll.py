"""A baked character as rigid bodies, joints and stand-ins for its colliders.

The bodies have keys of their own: were they tied to the bones, the bones could not follow them.
"""

from collections import Counter

import numpy as np
from bpy.types import Object

from .. import settings
from ..progress import finish
from ..ragdoll.maths import rotation as rot
from ..ragdoll.maths.pose import Pose
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.joint_space import to_joints
from ..scene.curves import remove_action, write_keys
from ..scene.evaluate.recording import Recording
from ..scene.read.reading import Reading
from ..scene.timing import key_times
from ..scene.typed import bones_of, present
from ..scene.write.keys import key_object
from ..solvers.bullet.joints import euler_limits, set_limits
from ..solvers.bullet.solids import hull, overlapping
from .parts import Parts
from .steering import release_bones, steer_bone

_FLESH = {"friction": 0.8, "linear_damping": 0.1, "angular_damping": 0.9}
_ITERATIONS = 80  # of each joint; the world's own number is the user's
_JOINT_SIZE = 0.02  # of the character's, as drawn


class RigidRagdoll:
    """Lengths are in metres until they are written."""

    def __init__(self, parts: Parts, reading: Reading, ragdoll_from: int | None) -> None:
        index = reading.sources.index(parts.source)
        self._parts, self._reading, self._scale = parts, reading, reading.scale
        self._character, self._ragdoll = reading.shot.characters[index], reading.ragdolls[index]
        self._frames, self._rig = reading.recording.frames, settings.of(parts.source).physics_rig
        self._times = key_times(parts.scene, self._frames)
        # Blender fixes joints on the bodies as they stand on its first or second frame, by chance.
        # So they stand still until the second, and have a speed to fall with from the third.
        start = parts.world.point_cache.frame_start
        self._start = self._row(start + 1)
        self._release = None if ragdoll_from is None else self._row(max(ragdoll_from, start + 2))
        self._bones = self._read_bake()
        tree, count = self._ragdoll.tree, len(self._character.bodies)
        bones = Pose.of(self._bones[:, tree.bones])
        self._motion = Pose(bones.position * self._scale, bones.rotation) @ self._ragdoll.frames
        # Blender takes an object's origin for its centre of mass.
        self._homes = Pose.join([shape.pose[None] for shape in self._character.shapes[:count]])
        self._hulls = self._gather_hulls(self._release or 0)

    def build(self) -> None:
        bodies = [self._add_body(body) for body in range(len(self._hulls))]
        self._add_joints(bodies)
        if self._release is not None:
            self._add_passes(bodies, self._release)
            self._add_scenery()
            self._let_go(bodies, self._release)

    def _row(self, frame: int) -> int:
        return int(np.clip(frame - self._frames[0], 0, len(self._frames) - 1))

    def _matrices(self, pose: Pose) -> Array:
        return Pose(pose.position / self._scale, pose.rotation).matrix()

    def _read_bake(self) -> Array:
        """(frames, bones, 4, 4) in the world, in scene units."""
        rig = self._rig
        release_bones(rig)
        recording = Recording(self._frames, [rig])
        finish(recording.record(self._parts.scene))
        rows = [bones_of(rig).find(name) for name in self._ragdoll.skeleton.bones]
        return np.asarray(recording.matrices[rig][:, None] @ recording.poses[rig][:, rows])

    def _gather_hulls(self, row: int) -> list[Array]:
        """Each body's points, and those of its riders as they are on the frame of `row`."""
        points: list[list[Array]] = [[] for _ in self._homes.position]
        for shape in self._character.shapes:
            place = shape.pose[row] if shape.is_rider else shape.pose
            points[shape.body].append(
                (self._homes[shape.body].inverse() @ place).apply(shape.points)
            )
        return [np.concatenate(own) for own in points]

    def _add_body(self, body: int) -> Object:
        bodies, (corners, triangles) = self._character.bodies, hull(self._hulls[body])
        obj = self._parts.body(
            bodies.names[body],
            corners / self._scale,
            triangles,
            mass=bodies.masses[body],
            use_margin=True,
            collision_margin=self._character.skin / self._scale,
            **_FLESH,
        )
        remove_action(obj)
        rows = np.maximum(np.arange(len(self._frames)), self._start)
        key_object(obj, self._times, self._matrices(self._motion[rows, body] @ self._homes[body]))
        present(obj.rigid_body).kinematic = True
        return obj

    def _add_joints(self, objects: list[Object]) -> None:
        """Blender measures a joint's limits from the pose in which it was fixed."""
        bodies = self._character.bodies
        ends = self._motion[[self._start, self._release or self._start]]
        built, released = (to_joints(bodies, ends[row]) for row in range(2))
        turns = euler_limits(bodies, built.rotation, ends[1:])
        # A joint that the animation moves, as a collarbone does a shoulder, stays where it is then.
        back = rot.inverse(rot.multiply(bodies.rests, built.rotation))
        shifts = rot.rotate(back, released.position - built.position) / self._scale
        for body, parent in enumerate(bodies.parents[1:], 1):
            role = f"{bodies.names[body]} Joint"
            obj = self._parts.constraint(role, "GENERIC", objects[parent], objects[body])
            self._place(obj, body)
            joint = present(obj.rigid_body_constraint)
            set_limits(joint, turns[body], shifts[body, :, None].repeat(2, 1))
            joint.use_override_solver_iterations, joint.solver_iterations = True, _ITERATIONS

    def _add_passes(self, objects: list[Object], row: int) -> None:
        """Bodies that are let go inside each other would burst apart, so they never collide."""
        bodies, places = self._character.bodies, self._motion[row] @ self._homes
        hulls = [places[body].apply(points) for body, points in enumerate(self._hulls)]
        are_inside = np.triu(overlapping(hulls, self._character.skin), 1)
        for first, second in np.argwhere(are_inside).tolist():
            if bodies.parents[second] != first:
                role = f"{bodies.names[first]} Through {bodies.names[second]}"
                obj = self._parts.constraint(role, "POINT", objects[first], objects[second])
                self._place(obj, second)
                present(obj.rigid_body_constraint).enabled = False  # collisions stay off

    def _add_scenery(self) -> None:
        """Blender knows nothing of colliders, and the user's objects are not to be changed."""
        members = {obj.name for obj in present(self._parts.world.collection).all_objects}
        counts = Counter[str]()  # the instances of a collider have its name
        for collider in self._reading.shot.colliders:
            counts[collider.name] += 1
            if collider.name not in members:
                obj = self._parts.body(
                    f"{collider.name} Stand-In {counts[collider.name]}".removesuffix(" 1"),
                    collider.vertices[0] / self._scale,
                    collider.triangles,
                    type="PASSIVE",
                    friction=collider.friction[0] / _FLESH["friction"],
                    use_margin=True,
                    collision_margin=0.0,
                )
                present(obj.rigid_body).collision_shape = (
                    "CONVEX_HULL" if collider.is_convex else "MESH"
                )
                present(obj.rigid_body).kinematic = len(collider.pose) > 1
                key_object(obj, self._times[: len(collider.pose)], self._matrices(collider.pose))

    def _let_go(self, objects: list[Object], row: int) -> None:
        rig = self._rig
        time, owners = float(self._times[row]), self._ragdoll.tree.owners
        after = float(key_times(self._parts.scene, self._frames[row] + 1))
        for obj in objects:
            write_keys(obj, "rigid_body.kinematic", [time, after], [1, 0], "CONSTANT")
        offsets = np.linalg.inv(self._matrices(self._motion[row] @ self._homes))[owners]
        offsets = offsets @ self._bones[row]
        for name, owner, offset in zip(self._ragdoll.skeleton.bones, owners, offsets, strict=True):
            if owner >= 0:
                steer_bone(bones_of(rig)[name], objects[owner], offset, time)

    def _place(self, empty: Object, body: int) -> None:
        pose = self._motion[self._start, body]
        empty.rotation_mode, empty.rotation_quaternion = "QUATERNION", pose.rotation.tolist()
        empty.location = (pose.position / self._scale).tolist()
        empty.empty_display_size = _JOINT_SIZE * self._character.size / self._scale
