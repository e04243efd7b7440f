"""Carries out a character's Command with motors that know only a speed and a force limit.

Each step works out what the Command's springs, hits and forces would do to a character that touches
nothing. The motors are told that speed, with the force that it takes and a little to spare. So a
free character moves as it should, and what Bullet adds, contacts and limits, has to overcome no
more than the joint's own strength.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.easing import ease
from ...ragdoll.maths.pose import Pose
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command, Support
from ...ragdoll.model.holds import STEADYING
from ...ragdoll.model.joint_space import difference, to_joints, to_world
from ...ragdoll.model.shot import Character
from ...ragdoll.model.take import Contact
from .dynamics import Dynamics
from .joints import euler_angles, euler_rates
from .pins import hold_pins
from .rigid_bodies import RigidBodies

_TOP_SPIN = 40.0  # radians a second, unless the animation is faster
_CREEP_SPIN, _CREEP_SPEED = 0.6, 0.1  # the force to spare is the damper's at this speed (in sizes)
_HASTE = 3.0  # times the force for the animation's acceleration: the speed is reached early
_PLAY = 3.0  # a miss is small up to this many times what the force to spare undoes in a step
_MENDING = 0.6  # the share of a small miss that is undone in each step
_LOCKED = 1e4  # weights: a limit that only a keyframed joint has
_SLIDE_FORCE = 30.0  # weights
_RIGHTING = 3.0  # times the torque of a `Support`: soft hips would let the pelvis roll away
_SHARING = 8  # rounds in which contacts share out a push
_WATCHED = np.radians(12)  # a limit this near may be reached in a step
_CLOSING = 0.7  # share of its gap that a sliding joint closes in a step


class Motion(NamedTuple):
    """What `Muscles` carry from one frame to the next."""

    past: Pose
    world: Pose
    joints: Pose
    velocity: Array
    drift: Array


class Muscles:
    """For each frame call `begin`; in each step `plan` and `drive`, and after it `feel`."""

    def __init__(self, rigid: RigidBodies, character: Character, step: float) -> None:
        self._rigid, self._character, self._step = rigid, character, step
        self._count = count = len(character.bodies)
        self.dynamics = Dynamics(character.bodies, rigid.inertias())
        # Limits apply to groups of rows: the root's pull, its lift, then each rotation.
        self._group = np.concatenate([[0, 0, 1], np.arange(2, count + 2).repeat(3)])
        self._creep = np.where(self._group < 2, _CREEP_SPEED * character.size, _CREEP_SPIN)
        self._demand, self._carried = np.zeros(count + 2), character.bodies.carried()

    def wake(self, joints: Pose, velocity: Array) -> tuple[Pose, Pose]:
        """Start from `joints`. Returns the bodies a step ago and now, to hand over `velocity`."""
        now = joints[: self._count]
        turns = rot.from_vector(-self._step * velocity[1:])
        before = Pose(now.position.copy(), rot.multiply(now.rotation, turns))
        before.position[0] -= self._step * velocity[0]
        world = to_world(self._character.bodies, Pose.join([before[None], now[None]]))
        return self.restore(Motion(world[0], world[1], now, velocity.copy(), 0 * velocity))

    def save(self) -> Motion:
        return Motion(self._past, self.world, self._joints, self._velocity, self._drift)

    def restore(self, motion: Motion) -> tuple[Pose, Pose]:
        self._past, self.world, self._joints, self._velocity, self._drift = motion
        self.planned, self._play, self._slack = np.zeros((3, *motion.velocity.shape))
        self._is_driven, self._force = False, np.zeros(motion.velocity.shape)
        return self._past, self.world

    def begin(self, command: Command, gravity: Array) -> None:
        self._gravity, self._pushed = gravity, np.zeros(len(self._group))
        self._command, gains, wide = command, command.gains, np.ones(3)
        # Damping that looks a step ahead acts like more inertia, which the gains make up for.
        heavier = 1 + np.minimum(self._step * gains.damping / gains.inertia / 2, 0.25)
        self._stiffness, self._drag = (heavier * gains.stiffness).ravel(), gains.drag.ravel()
        self._damping = np.maximum((heavier * gains.damping).ravel(), self._step * self._stiffness)
        self._anticipation = (gains.anticipation * wide).ravel()
        self._support = (gains.support * wide).ravel()
        self._limit = np.maximum(gains.limit, 1e-12)[self._group]
        self._limit[3:6] *= _RIGHTING if command.support else 1
        self._inertia = (gains.inertia * wide).ravel()
        self._braking = self._limit / self._inertia
        # The root, or a limb that hangs on a pin, strains but is free: it would keep swaying.
        held = [pin.body for pin in command.pins] + [link.body for link in command.links]
        is_hanging = self._carried[1:, held].any(1)
        self._may_be_blocked = np.append([False, False], ~is_hanging).repeat(3)
        self._top_spin = max(_TOP_SPIN, 1.2 * np.abs(command.velocity[:, 1:]).max())

    def plan(self, row: int) -> None:
        self.dynamics.update(self.world, self._velocity, self._gravity)
        self.planned, self._force, self._slack = self._plan(row)
        self._steadied = np.zeros(len(self._group))

    def response(self, forces: Array) -> Array:
        """By how much `forces` on the rows would change the `planned` velocity."""
        return np.asarray(np.linalg.solve(self._sluggishness, forces))

    def near_limits(self) -> tuple[Array, Array]:
        """(limits, rows): how fast the rows take each joint off its limit; and how far it is."""
        angles = euler_angles(rot.between(self._rigid.zero.rotation, self._joints.rotation))
        sides = np.array([1, -1])
        gaps = (angles[..., None] - self._rigid.limits) * sides
        gaps[0] = np.nan
        bodies, axes, ends = np.nonzero(gaps < _WATCHED)
        effects = np.zeros((len(bodies), self._count + 1, 3))
        rates = euler_rates(angles)[bodies, axes] * sides[ends, None]
        effects[np.arange(len(bodies)), bodies + 1] = rates
        return effects.reshape(-1, len(self._group)), gaps[bodies, axes, ends]

    def steady(self, body: int, point: Array, tension: float) -> bool:
        """Damp the joints that a `tension` on a `point` of `body` would whip about within a step.

        Says whether any needed it.
        """
        line = np.flatnonzero(self._carried[:, body])
        levers = rot.length(np.diff([*self.world.position[line], point], axis=0))
        wanted = np.zeros((self._count + 1, 3))
        wanted[line + 1] = STEADYING * self._step * tension * levers[:, None]
        wanted = wanted.ravel() - self._inertia / self._step
        more = np.where(wanted > 2 * self._steadied, wanted - self._steadied, 0)
        if more.any():
            self._steadied += more
            self._sluggishness += np.diag(more)
            self.add_force(-more * self.planned.ravel())
        return bool(more.any())

    def add_force(self, force: Array) -> None:
        change = self.response(force)
        self.planned = self.planned + change.reshape(-1, 3)
        self._force += (self.dynamics.mass @ change).reshape(-1, 3) / self._step

    def drive(self, row: int) -> None:
        force, slack, self._is_driven = self._force, self._slack, True
        self._play = (
            _PLAY
            * self._step
            * np.minimum(
                slack * self._step / self._command.gains.inertia, self._creep.reshape(-1, 3)
            )
        )
        speeds = self.planned - _MENDING * self._drift / self._step
        rigid, joints, spins = self._rigid, self._joints, speeds[1:]
        halfway = rot.multiply(joints.rotation, rot.from_vector(spins * self._step / 2))
        turned = rot.to_matrix(rot.between(rigid.zero.rotation, halfway))
        spins, torques = (rot.dot(turned, own[:, None]) for own in (spins, force[1:]))
        rigid.joints.turn(turned, spins, torques, slack[1:].max(1))
        velocities = self._sliding(row)
        forces = np.outer(rigid.slides, np.full(3, _SLIDE_FORCE * self._character.weight))
        velocities[0], forces[0] = speeds[0], np.abs(force[0]) + slack[0]
        if row == 0 and self._command.hits:  # a speed out of reach delivers all of the momentum
            velocities[0] += np.where(np.abs(force[0]) > slack[0], np.sign(force[0]), 0) * _TOP_SPIN
        rigid.joints.slide(velocities, forces)
        if rigid.pinned:
            pins, size = self._command.pins, self._character.size
            hold_pins(rigid, pins, row, self._past, self.world, self._step, size)

    def feel(self, world: Pose) -> Array:
        """Take note of where the step has left the bodies. Returns their speeds."""
        joints = to_joints(self._character.bodies, world)
        speeds = rot.length(world.position - self.world.position)
        drift = self._drift + difference(self._joints, joints) - self.planned * self._step
        # Bullet's iterations stop short, so a small miss is mended, and not taken for a push.
        self._drift = np.clip(drift, -self._play, self._play)
        miss = (drift - self._drift) / self._step
        # Nor is the time that a motor takes to get to its speed.
        lag = (self._velocity - self.planned) / 2
        miss -= np.clip(miss, np.minimum(lag, 0), np.maximum(lag, 0))
        if self._is_driven:  # a motor that misses its speed has used all its force to spare
            resisted = np.sign(miss) * self._slack * self._step
            self._pushed += self.dynamics.mass @ miss.ravel() + resisted.ravel()
        self._past, self.world = self.world, world
        self._joints, self._velocity = joints, self.planned + miss
        return speeds / self._step

    def with_impulses(self, contacts: list[Contact]) -> tuple[Contact, ...]:
        """Bullet tells none. These best explain how the bodies missed their speeds."""
        if not (contacts and self._pushed.any()):
            return tuple(contacts)
        effects = np.stack([self.dynamics.of_push(c.body, c.point, c.normal) for c in contacts], 1)
        moves, sizes = np.linalg.solve(self.dynamics.mass, effects), np.zeros(len(contacts))
        coupling, closing = effects.T @ moves, moves.T @ self._pushed
        for index in [*range(len(contacts))] * _SHARING:  # none may pull
            step = (closing[index] - coupling[index] @ sizes) / coupling[index, index]
            sizes[index] = max(sizes[index] + step, 0)
        return tuple(replace(c, impulse=n * c.normal) for c, n in zip(contacts, sizes, strict=True))

    def joints(self, row: int) -> Pose:
        """The bodies in joint space, without the give that Bullet leaves in their joints."""
        command, joints = self._command, self._joints.copy()
        target = command.target[row, : self._count]
        is_locked = command.gains.limit[2:] > _LOCKED * self._character.weight
        joints[is_locked] = target[is_locked]
        joints.position[1:] = target.position[1:]
        return joints

    def pose(self, row: int) -> Pose:
        return to_world(self._character.bodies, self.joints(row)[None])[0]

    def effort(self) -> Array:
        """(bodies,): the share of each joint's limit in use."""
        effort = np.minimum(self._demand, 1)
        effort[2] = effort[[0, 2]].max()
        return effort[2:]

    def is_on_target(self) -> bool:
        """Whether the difference from the animation is too small to see."""
        command, size = self._command, self._character.size
        error = rot.length(difference(self._joints, command.target[-1, : self._count]))
        drift = rot.length(self._velocity - command.velocity[-1])
        error[0], drift[0] = 10 * error[0] / size, 10 * drift[0] / size
        return bool(error.max() < 0.005 and drift.max() < 0.3)

    def _plan(self, row: int) -> tuple[Array, Array, Array]:
        """(rows, 3): the velocity after this step, the force for it, and the force to spare."""
        command, dynamics, step = self._command, self.dynamics, self._step
        velocity, limit, damping = self._velocity.ravel(), self._limit, self._damping
        before, after = command.velocity[row].ravel(), command.velocity[row + 1].ravel()
        error = difference(self._joints, command.target[row, : self._count]).ravel()
        error += self._drift.ravel()
        # Far from its goal, a spring asks for no more speed than the motor can brake from.
        distance, spring = self._sizes(error), self._stiffness * error
        most = np.maximum(damping * np.sqrt(self._braking * distance), limit)
        spring *= np.minimum(most / np.maximum(self._sizes(spring), 1e-30), 1)
        lag = after - self._anticipation * (after - before) - velocity
        demand = self._sizes(spring + damping * lag) / limit
        self._demand[self._group] = demand
        share = 1 / np.maximum(demand, 1)

        ahead = self._anticipation * (dynamics.mass @ (after - before)) / step
        pull = share * (spring + damping * (after - velocity))
        # A joint near its limit is most likely blocked, and then its neighbours feel no recoil.
        alone = pull * ease(demand, 0.4, 0.9) * self._may_be_blocked
        push = pull - alone - self._drag * velocity
        push += ahead - (1 - self._support) * dynamics.bias + self._outer_forces(row)
        if command.support:
            push[:6] += self._supported(command.support, row, ahead[:3] + dynamics.bias[:3])
        resistance = share * damping + self._drag
        self._sluggishness = dynamics.mass / step + np.diag(resistance)
        wanted = velocity + self.response(push)
        wanted[3:] = np.clip(wanted[3:], -self._top_spin, self._top_spin)
        gain = alone / (self._inertia / step + resistance)
        force = (dynamics.mass @ (wanted - velocity) + self._inertia * gain) / step + dynamics.bias
        wanted += gain

        feedback = self._sizes(share * (spring + damping * (after - wanted)))
        slack = np.minimum(np.maximum(limit - feedback, 0), damping * self._creep)
        slack += self._drag * self._creep + _HASTE * self._sizes(ahead) * np.maximum(1 - demand, 0)
        if command.support:
            slack[:3] = 0
        return wanted.reshape(-1, 3), force.reshape(-1, 3), slack.reshape(-1, 3)

    def _supported(self, support: Support, row: int, needed: Array) -> Array:
        """(6,): what the root gets from a `support`, beyond the force that its target `needed`.

        Its motor supplies that. Bullet's joints are too soft to pass the whole weight to a foot.
        """
        centre, root = self._character.centre(self.world), self.world[0]
        change = support.total(row, self.world.position[support.bodies], centre)
        change[:3] -= needed
        torque = change[3:] + rot.cross(centre - root.position, change[:3])
        return np.concatenate([change[:3], rot.rotate(rot.inverse(root.rotation), torque)])

    def help(self) -> float:
        """See `Sensed`. What real contacts could have supplied does not count."""
        support, character = self._command.support, self._character
        unseen = support.unseen.reshape(2, 3) if support else self._force[:2]
        force, torque = rot.length(unseen) / character.weight
        torque += min(self._demand[2], 1) * self._limit[3] / character.weight if support else 0
        return float(force + torque / character.size)

    def _sizes(self, values: Array) -> Array:
        """For each row, the length of its group's vector."""
        return np.asarray(np.sqrt(np.bincount(self._group, values * values))[self._group])

    def _outer_forces(self, row: int) -> Array | float:
        command, dynamics = self._command, self.dynamics
        hits = command.hits if row == 0 else []
        if command.forces is None and not hits:
            return 0.0
        forces, torques = np.zeros((2, self._count, 3))
        if command.forces is not None:
            forces += command.forces
        for hit in hits:
            arm = self.world[hit.body].apply(hit.point) - dynamics.centres[hit.body]
            forces[hit.body] += hit.impulse / self._step
            torques[hit.body] += rot.cross(arm, hit.impulse) / self._step
        return dynamics.at_joints(forces, torques)

    def _sliding(self, row: int) -> Array:
        """(bodies, 3): the velocities that keep the joints at their animated places."""
        bodies, zero, now = self._character.bodies, self._rigid.zero, self._joints.position
        start, end = self._command.target.position[row : row + 2, : self._count]
        velocities = (end - start + _CLOSING * (start - now)) / self._step
        # Bullet measures from the point on the parent where the joint was built.
        back = rot.inverse(self.world.rotation[bodies.parents])
        spins = rot.rotate(back, self.dynamics.spins[bodies.parents])
        velocities += rot.cross(spins, now - zero.position)
        return rot.rotate(rot.inverse(rot.multiply(bodies.rests, zero.rotation)), velocities)
