"""A character's rigid bodies, joints and servos in the scene."""

from typing import Any

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.joint_space import to_world
from ...ragdoll.model.shot import Character
from .joints import euler_limits, middles, set_limits
from .private_scene import PrivateScene
from .servos import Servos

FLESH_FRICTION = 0.6  # Bullet multiplies the frictions of the two sides

_STRIDING = FLESH_FRICTION / 6
_SLIDE = 5e-4  # of the character's size: a joint that the animation moves more on its parent slides
_RESHAPE = 2e-4  # likewise, the change for which a hull is rebuilt
_STOUTNESS = 1.4  # of the way to its farthest joint: the least width that a body turns with
_FEW = 6  # bodies: fewer converge by themselves, and need less of it
_PROP_MARGIN = 0.02  # of its least half extent


class RigidBodies:
    """An object has the axes and the middle of its body's shape, and the hull of its riders too."""

    def __init__(
        self,
        scene: PrivateScene,
        character: Character,
        targets: Pose,
        pairs: Array,
        pinnable: list[int],
    ) -> None:
        """`targets` are the animation's. `pairs` (pairs, 2) of bodies may pass through."""
        self._scene, self._character = scene, character
        bodies, count = character.bodies, len(character.bodies)
        self._homes = Pose.join([shape.pose[None] for shape in character.shapes[:count]])
        self._owners = np.array([shape.body for shape in character.shapes])
        self._is_hull = character.shapes[0].kind == "HULL" or character.stretch is not None
        least = 1 if character.stretch is None else np.linalg.norm(character.stretch, axis=1).min()
        self._prop_margin = _PROP_MARGIN * character.shapes[0].size.min() * least
        self._stretch = np.eye(4)  # of a prop's shape, in its own axes
        self._rows = slice(scene.body_count, scene.body_count + count)

        # Constraints are built with each joint in the middle of its range.
        offsets = targets.position[:, :count]
        self.zero = Pose((offsets.min(0) + offsets.max(0)) / 2, middles(bodies))
        self.built = to_world(bodies, self.zero[None])[0]
        self._hulls = self._hulls_of(Pose.join([self._homes, targets[0, count:]]))
        self._sides = self._boxes()
        self.objects = [self._add_body(body) for body in range(count)]
        parents = [scene.anchor, *(self.objects[parent] for parent in bodies.parents[1:])]
        self.joints = Servos(scene, list(zip(parents, self.objects, strict=True)), self.built)
        self.limits = euler_limits(bodies, self.zero.rotation, character.motion)
        self.slides = self._add_limits(offsets - self.zero.position, parents)
        self.pinned = pinnable
        held = [(scene.anchor, self.objects[body]) for body in self.pinned]
        self.pins = Servos(scene, held, self.built[self.pinned])
        self._pairs = pairs
        self._passes = [self.add_pass(first, self, second) for first, second in pairs]
        self._is_passing, self._is_solid = np.ones(len(pairs), bool), np.ones(count, bool)
        self._sliding = np.zeros(count, bool)

    def inertias(self) -> Array:
        """(bodies, 3, 3) as Bullet has them: those of boxes."""
        squares = self._sides**2 * self._character.bodies.masses[:, None] / 12
        axes = rot.to_matrix(self._homes.rotation)
        moments = squares.sum(1, keepdims=True) - squares
        return np.asarray(axes * moments[:, None] @ axes.swapaxes(1, 2))

    def read(self, poses: Pose) -> Pose:
        """The bodies, out of all the scene's."""
        return poses[self._rows] @ self._homes.inverse()

    def hold(self, pose: Pose) -> None:
        """Move the bodies to `pose` in the next step, whatever is in the way."""
        placed = pose @ self._homes
        for body, obj in enumerate(self.objects):
            obj.rigid_body.kinematic = True
            self._scene.place(obj, placed[body])

    def release(self, which: Array | None = None) -> None:
        """Let go of all bodies, or only of `which`. They keep the velocity of the last step."""
        for body, obj in enumerate(self.objects):
            obj.rigid_body.kinematic = which is not None and not which[body]
            self._give_hull(body)

    def resize(self, time: float) -> None:
        """Give a prop the size that it is animated to at `time`, in frames."""
        if (stretches := self._character.stretch) is not None:
            row = min(int(time), len(stretches) - 2)
            stretch = stretches[row] + (stretches[row + 1] - stretches[row]) * (time - row)
            axes = rot.to_matrix(self._homes.rotation[0])
            self._stretch[:3, :3] = axes.T @ stretch @ axes
            offset = self._homes.position[0]
            self._stretch[:3, 3] = (stretch @ offset - offset) @ axes
            self.reshape(self._homes)

    def resized(self, shapes: Array) -> Array:
        """The matrices (shapes, 4, 4), with that size."""
        return shapes if self._character.stretch is None else shapes @ self._stretch

    def reshape(self, places: Pose) -> None:
        """Put the shapes at `places` on their bodies."""
        for body, hull in enumerate(self._hulls_of(places)):
            if np.abs(hull - self._hulls[body]).max() > _RESHAPE * self._character.size:
                self._hulls[body] = hull
                self._give_hull(body)

    def let_through(self, is_passing: Array, is_solid: Array) -> None:
        """Say which pairs pass through each other, and which bodies meet the scenery."""
        changed = np.flatnonzero(is_passing != self._is_passing)
        for pair in changed:
            self._passes[pair].disable_collisions = bool(is_passing[pair])
        stale = {*np.flatnonzero(is_solid != self._is_solid), *self._pairs[changed, 1]}
        self._is_passing, self._is_solid = is_passing.copy(), is_solid.copy()
        for body in sorted(stale):
            self.forget_contacts(body)

    def forget_contacts(self, body: int) -> None:
        """Setting a body's layers does that."""
        self.objects[body].rigid_body.collision_collections = _layers(bool(self._is_solid[body]))

    def let_slide(self, sliding: Array) -> None:
        """A striding foot that gripped the ground would trail for ever."""
        for body in np.flatnonzero(sliding != self._sliding):
            self.objects[body].rigid_body.friction = _STRIDING if sliding[body] else FLESH_FRICTION
        self._sliding = sliding

    def _give_hull(self, body: int) -> None:
        if self.objects[body].rigid_body.collision_shape == "CONVEX_HULL":
            # Bullet adds the margin to the box three times over.
            sides = np.maximum(self._sides[body] - 6 * self._character.skin, self._sides[body] / 2)
            if self._character.stretch is not None:  # a change of the object's scale acts late
                sides = np.ptp(self._hulls[body], axis=0)
            self._scene.reshape(self.objects[body], self._hulls[body], sides)

    def _boxes(self) -> Array:
        """(bodies, 3): the sides of the boxes whose inertia the bodies get.

        Bullet needs very many iterations for a body that is thin for the distance to its joints.
        """
        bodies = self._character.bodies
        reach = rot.length(bodies.centres)
        parents = bodies.parents[1:]
        np.maximum.at(reach, parents, rot.length(self.zero.position[1:] - bodies.centres[parents]))
        axes = rot.to_matrix(self._homes.rotation)
        moments = np.einsum("bji,bjk,bki->bi", axes, bodies.inertias, axes) / bodies.masses[:, None]
        sides = np.sqrt(np.maximum(6 * moments.sum(1, keepdims=True) - 12 * moments, 0))
        stoutness = _STOUTNESS * min(len(bodies) / _FEW, 1)
        return np.asarray(np.maximum(sides, stoutness * reach[:, None]))

    def _hulls_of(self, places: Pose) -> list[Array]:
        matrices = self.resized((self._homes[self._owners].inverse() @ places).matrix())
        parts: list[list[Array]] = [[] for _ in self._homes.position]
        for shape, matrix in zip(self._character.shapes, matrices, strict=True):
            points = shape.points
            if self._character.prop and self._is_hull:  # it has no skin to be its margin
                size = shape.size * np.linalg.norm(self._stretch[:3, :3], axis=0)
                points = points * (1 - self._prop_margin / size)
            elif self._character.prop:
                points = np.concatenate([np.diag(shape.size), -np.diag(shape.size)])
            parts[shape.body].append(points @ matrix[:3, :3].T + matrix[:3, 3])
        return [np.concatenate(points) for points in parts]

    def _add_body(self, body: int) -> Any:
        scene, character, shape = self._scene, self._character, self._character.shapes[body]
        obj = scene.add_body(self._hulls[body], self.built[body] @ shape.pose)
        rigid = obj.rigid_body
        rigid.mass, rigid.kinematic = character.bodies.masses[body] * scene.mass, True
        rigid.collision_collections = _layers(True)
        rigid.friction, margin = FLESH_FRICTION, character.skin
        if character.prop:
            rigid.friction = character.prop.friction
            margin = self._prop_margin
            if not self._is_hull:
                rigid.collision_shape = shape.kind
        rigid.collision_margin = margin * scene.length
        return obj

    def _add_limits(self, shifts: Array, parents: list[Any]) -> Array:
        """Join each body to its parent. Returns which joints slide, as a shoulder does."""
        character, bodies = self._character, self._character.bodies
        axes = rot.multiply(bodies.rests, self.zero.rotation)
        reach = np.abs(rot.rotate(rot.inverse(axes), shifts)).max(0)
        for body, travel in character.jiggles.items():
            reach[body] += travel
        slides = (reach.max(1) > _SLIDE * character.size) & (bodies.parents >= 0)
        room = (reach + _SLIDE * character.size) * slides[:, None] * self._scene.length
        for body in range(1, len(bodies)):
            ends = parents[body], self.objects[body]
            joint = self._scene.add_constraint("GENERIC", *ends, self.built[body])
            set_limits(joint, self.limits[body], room[body, :, None] * [-1, 1])
        return np.asarray(slides)

    def add_pass(self, first: int, other: "RigidBodies", second: int) -> Any:
        """A constraint that does nothing but switch off collisions between its bodies."""
        ends = self.objects[first], other.objects[second]
        constraint = self._scene.add_constraint("POINT", *ends, self.built[first])
        constraint.enabled = False
        return constraint


def _layers(meets_scenery: bool) -> list[bool]:
    """Colliders are on the first layer alone."""
    return [meets_scenery, True] + [False] * 18
