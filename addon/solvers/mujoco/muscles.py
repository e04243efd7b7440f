"""Carries out a character's Command: motors, support, hits and forces."""

from typing import Any

import mujoco
import numpy as np

from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.rotation import Array
from ...ragdoll.model.command import Command, Gains, Support
from ...ragdoll.model.shot import Character
from .model import Addresses
from .pins import Pins
from .puppet import Puppet

_TOP_SPIN = 40.0  # radians a second, unless the animation is faster
_TWIST_ARMATURE = 0.03  # of the swing's inertia: a thin limb would spin up without it
_HIT_TIME = 1 / 60


class Muscles:
    """For each frame call `begin`; in each step `aim` before `mj_step1`, and `push` after it.

    Damping is implicit: it goes into the armature as `timestep * damping`, so contacts are solved
    against the motors and no gain is too high. The feed-forward is computed at the live state, for
    precomputed forces explode against a wall.
    """

    def __init__(self, model: Any, data: Any, figure: Addresses, character: Character) -> None:
        self._model, self._data, self._figure, self._character = model, data, figure, character
        self._step = model.opt.timestep
        count = len(character.bodies)
        self.bodies, self.puppet = figure.parts[:count], Puppet(model, data, figure)
        self._position, self._velocity = data.qpos[figure.qpos], data.qvel[figure.dofs]
        self._spin = self._velocity[3:]
        self._armature, self._force = (
            model.dof_armature[figure.dofs],
            data.qfrc_applied[figure.dofs],
        )
        self._bias = data.qfrc_bias[figure.dofs]
        # Limits apply to groups of dofs: the root's pull, its lift, then each rotation.
        self._starts = np.concatenate([[0], [2], np.arange(1, count + 1) * 3])
        self._group = np.repeat(np.arange(count + 2), np.diff(self._starts, append=3 + 3 * count))
        self._owners = np.array([shape.body for shape in character.shapes])
        self._pins, self._unseen = Pins(data, figure.welds, character, self._step), np.zeros(6)
        self._demand, self._tuned_for = np.zeros(count + 2), np.empty(0)

    def begin(self, command: Command) -> None:
        self._command, gains, step = command, command.gains, self._step
        if gains.stiffness is not self._tuned_for:
            self._tune(gains)
        self._armature[:] = self._passive
        self._limit = np.maximum(gains.limit, 1e-12)
        self._gentleness = self._slowness * np.sqrt(self._limit / self._inertia)
        self._saturation = self._limit / self._stiffest

        velocity = command.velocity.reshape(len(command.velocity), -1)
        self._accelerations = (velocity[1:] - velocity[:-1]) / step
        # The armature turns the anticipated share of the acceleration into the rest of this.
        self._speeds = velocity[1:] - step * self._anticipation * self._accelerations
        self._top_spin = max(_TOP_SPIN, 1.2 * np.abs(velocity[:, 3:]).max())
        turns = command.target.rotation[:, : len(self.bodies)].reshape(len(velocity), -1)
        self.goals = np.concatenate([command.target.position[:, 0], turns], axis=1)
        self._touching = self.bodies[command.support.bodies].tolist() if command.support else []
        self._pins.begin(command.pins)
        # Striding legs slide, with their own low friction: a foot that gripped would trail.
        self._model.geom_priority[self._figure.geoms] = 2 * command.sliding[self._owners]
        self._data.xfrc_applied[self.bodies] = 0
        if command.forces is not None:
            self._data.xfrc_applied[self.bodies, :3] = command.forces

    def _tune(self, gains: Gains) -> None:
        self._tuned_for, step, wide = gains.stiffness, self._step, np.ones(3)
        self._is_slack = not (gains.stiffness.any() or gains.support.any())
        # Implicit damping acts like added inertia. Raising both gains keeps the motor true.
        boost = 1 / np.maximum(1 - step * gains.damping / (2 * gains.inertia), 0.5)
        self._stiffness = (boost * gains.stiffness).ravel()
        # With this much damping an explicit spring is stable however light the body.
        self._damping = np.maximum((boost * gains.damping).ravel(), 0.6 * step * self._stiffness)
        self._implicit, self._drag = step * self._damping, gains.drag.ravel()
        armature = step * gains.drag
        armature[2:, 1] += _TWIST_ARMATURE * gains.inertia[2:, 0]
        self._passive = armature.ravel()
        self._support = (gains.support * wide).ravel()
        self._anticipation = (gains.anticipation * wide).ravel()
        self._inertia = (gains.inertia * wide).ravel()[self._starts]
        self._stiffest = np.maximum.reduceat(self._stiffness, self._starts) + 1e-12
        self._slowness = np.maximum.reduceat(self._damping, self._starts) / self._stiffest

    def aim(self, row: int, error: Array, acceleration: Array) -> None:
        """Set the motors from the `error` to `goals[row]`, and write the wanted `acceleration`."""
        self.puppet.carry(self._command.target, row)
        np.minimum(self._spin, self._top_spin, out=self._spin)
        np.maximum(self._spin, -self._top_spin, out=self._spin)
        self._pins.aim(row)
        if self._command.hits:
            self._strike(row)
        if self._is_slack:
            self._force[:] = -self._drag * self._velocity
            return
        starts, group = self._starts, self._group
        # A limited motor far from its goal would overshoot it, and thrash. So its spring asks for
        # no more speed than it can brake from.
        distance = np.sqrt(np.add.reduceat(error * error, starts)) + 1e-12
        gentle = self._gentleness / np.sqrt(distance)
        spring = np.minimum(np.maximum(gentle, self._saturation / distance), 1.0)
        force = self._stiffness * error * spring[group]
        force += self._damping * (self._speeds[row] - self._velocity)
        self._demand = np.sqrt(np.add.reduceat(force * force, starts)) / self._limit
        share = (1 / np.maximum(self._demand, 1.0))[group]
        self._armature[:] = self._passive + self._implicit * share
        self._force[:] = force * share - self._drag * self._velocity
        acceleration[:] = self._accelerations[row]

    def push(self, row: int, inertial: Array, equality: int) -> int:
        """Add the feed-forward, and hold the pins, whose rows start at `equality`.

        Returns where the next character's rows start.
        """
        if not self._is_slack:
            self._force += self._anticipation * inertial + self._support * self._bias
        if self._command.support:
            self._stand(self._command.support, row, inertial)
        if row == len(self._speeds) // 2:
            self._unseen = self._force[:6].copy()
        return self._pins.hold(row, equality)

    def _stand(self, support: Support, row: int, inertial: Array) -> None:
        """Give the root what its limbs are to get back, and have them press with as much."""
        model, data, root = self._model, self._data, self.bodies[0]
        forces, unseen = data.qfrc_applied, support.unseen
        more = unseen[:3] - inertial[:3] - self._bias[:3]
        mujoco.mj_applyFT(model, data, more, unseen[3:], data.subtree_com[root], root, forces)
        for body, wrench in zip(self._touching, support.wrenches[row], strict=True):
            force, torque, joint = wrench[:3], wrench[3:], data.xpos[body]
            mujoco.mj_applyFT(model, data, force, torque, joint, root, forces)
            if support.is_pressed:
                mujoco.mj_applyFT(model, data, -force, -torque, joint, body, forces)

    def help(self) -> float:
        """See `Sensed`."""
        force, torque = rot.length(self._unseen.reshape(2, 3)) / self._character.weight
        return float(force + torque / self._character.size)

    def finish(self) -> None:
        """Bring what has no motor to the end of the frame."""
        self.puppet.carry(self._command.target, -1)

    def brace(self) -> None:
        """Until the next `begin`, move small bodies with their limb rather than spin them."""
        self._armature[3:] += self._character.mass * (0.02 * self._character.size) ** 2

    def effort(self) -> Array:
        """(bodies,): the share of each joint's limit in use."""
        effort = np.minimum(self._demand[2:], 1) * (not self._is_slack)
        effort[0] = max(effort[0], min(self._demand[0], 1) * (not self._is_slack))
        return np.asarray(effort)

    def is_on_target(self) -> bool:
        size, goal = self._character.size, self.goals[-1]
        turns = (self._position[3:] * goal[3:]).reshape(-1, 4).sum(1)
        return bool(
            np.abs(self._position[:3] - goal[:3]).max() < 3e-5 * size
            and np.abs(turns).min() > np.cos(1e-4)
            and np.abs(self._velocity - self._command.velocity[-1].ravel()).max() < 0.01
        )

    def _strike(self, row: int) -> None:
        data, steps = self._data, min(max(round(_HIT_TIME / self._step), 1), len(self._speeds))
        if row not in (0, steps):
            return
        for hit in self._command.hits:
            body, force = self.bodies[hit.body], hit.impulse / (steps * self._step)
            if row == 0:
                arm = rot.rotate(data.xquat[body], hit.point - self._model.body_ipos[body])
                data.xfrc_applied[body] += np.concatenate([force, rot.cross(arm, force)])
            else:
                forces = self._command.forces
                data.xfrc_applied[body] = 0
                data.xfrc_applied[body, :3] = 0 if forces is None else forces[hit.body]
