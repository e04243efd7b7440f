"""Combines the behaviours' requests, and then bends the limbs and pins the bodies to suit."""

import numpy as np

from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.limb_ik import reach, reach_together
from ..maths.pose import Pose
from ..model.command import Pin
from ..model.take import Event
from .intent import Intent
from .phase import next_phase
from .requests import Anchor, Goal, Joints, Requests
from .senses import Fall, Senses

_OUT_OF_REACH = (0.01, 0.08)  # sizes of miss at which a pin starts to give up; has given up
_LIMB_SHARE = 0.15  # of its limits that a pinned limb keeps, so that it does not fight the pin


def resolve(asked: list[Requests], senses: Senses, intent: Intent) -> None:
    """Put one stage's requests, in order of rising priority, into `intent`."""
    intent.phase = next_phase(intent.phase, [ask.phase for ask in asked if ask.phase])
    for ask in asked:
        _choose(ask, intent)
        _combine(ask, senses, intent)
        _condition(ask, intent)
    for turns in (turns for ask in asked for turns in ask.turns):
        _turn(turns, senses, intent)


def pose_limbs(senses: Senses, intent: Intent) -> None:
    """Lower the hips and shift the feet, unless Balance has, and bring each limb to its goal."""
    if not intent.support and (intent.crouch.any() or intent.foot_shifts):
        for index, leg in enumerate(senses.character.bodies.anatomy.legs):
            foot, shift = leg.end_of(intent.target), intent.foot_shifts.get(index, 0)
            intent.goals.setdefault(leg.hip, Goal(leg, foot.position + shift, foot.rotation))
        intent.target.position[:, 0, 2] -= np.interp(intent.shares, (0, 1), intent.crouch)
    goals = intent.goals.values()
    for goal in (goal for goal in goals if goal.rotation is None):
        reach(goal.limb, intent.target, goal.position, None, goal.pole, goal.base)
    if placed := [goal for goal in goals if goal.rotation is not None]:
        positions = np.stack([goal.position for goal in placed], 1)
        rotations = np.stack([goal.rotation for goal in goals if goal.rotation is not None], 1)
        bases = [(goal.base or goal.limb.base_of(intent.target))[:, None] for goal in placed]
        limbs = [goal.limb for goal in placed]
        reach_together(limbs, intent.target, positions, rotations, Pose.join(bases, axis=1))


def pins(senses: Senses, intent: Intent) -> list[Pin]:
    """The `Pin` of each anchor, by body. Also slackens the limbs that the pins hold."""
    return [_pin(intent.anchors[body], senses, intent) for body in sorted(intent.anchors)]


def _choose(ask: Requests, intent: Intent) -> None:
    if ask.fall is not None:
        is_certain = ask.is_fall_certain or bool(intent.fall and intent.fall.is_certain)
        intent.fall = Fall(ask.fall, is_certain)
    if ask.play:
        intent.course, intent.lead_in = ask.play
    if ask.rotations:
        intent.target.rotation[:, ask.rotations.bodies] = ask.rotations.values
    if ask.positions:
        intent.target.position[:, ask.positions.bodies] = ask.positions.values
    intent.goals.update((goal.limb.hip, goal) for goal in ask.goals)
    intent.anchors.update((anchor.body, anchor) for anchor in ask.anchors)
    intent.then_play = ask.then_play or intent.then_play
    intent.destination = ask.destination or intent.destination
    intent.support = ask.support or intent.support


def _combine(ask: Requests, senses: Senses, intent: Intent) -> None:
    intent.hits += ask.hits
    intent.links += ask.links
    intent.passes += ask.passes
    intent.events += [Event(senses.frame, *told) for told in ask.events]
    intent.stride *= ask.stride
    intent.is_unsettled |= ask.is_unsettled
    intent.is_lost |= ask.is_lost
    intent.is_lying_still |= ask.is_lying_still
    if ask.forces is not None:
        intent.forces = ask.forces if intent.forces is None else intent.forces + ask.forces
    if ask.crouch is not None:
        intent.crouch += ask.crouch
    if ask.jolted is not None:
        intent.jolted |= ask.jolted
    for leg, shift in ask.foot_shifts:
        intent.foot_shifts[leg] = shift + intent.foot_shifts.get(leg, 0)


def _condition(ask: Requests, intent: Intent) -> None:
    muscles = intent.muscles
    muscles.strength *= ask.strength
    muscles.lift *= ask.lift
    muscles.foresight *= ask.foresight
    if ask.stun is not None:
        muscles.stun *= ask.stun
    if ask.slack is not None:
        muscles.slack *= ask.slack
    if ask.vigour is not None:
        muscles.vigour += ask.vigour
    if ask.springs:
        muscles.springs = ask.springs + muscles.springs if muscles.springs else ask.springs
    muscles.pull = muscles.pull if ask.pull is None else ask.pull
    muscles.borne = muscles.borne if ask.borne is None else ask.borne
    muscles.stillness = muscles.stillness if ask.stillness is None else ask.stillness


def _turn(turns: Joints, senses: Senses, intent: Intent) -> None:
    """Add `turns` to the target. They are about the world's axes, from each body's real pose."""
    local = (turns.values[..., None, :] @ senses.axes[turns.bodies])[..., 0, :]
    joints = intent.target.rotation
    joints[:, turns.bodies] = rot.multiply(joints[:, turns.bodies], rot.from_vector(local))


def _pin(anchor: Anchor, senses: Senses, intent: Intent) -> Pin:
    character, (body, track, limits, grip, is_posed, lever) = senses.character, anchor
    miss = rot.length(track.position[0] - senses.pose.position[body]) / character.size
    near, far = grip**2 * np.array(limits)
    given_up = ease(miss, *_OUT_OF_REACH)
    force = character.weight * (near + (far - near) * given_up * intent.muscles.strength)
    if not is_posed:
        limbs, left = character.bodies.limbs(), intent.muscles.slack
        line = limbs == limbs[body] if limbs[body] >= 0 else body
        left[line] = np.minimum(left[line], 1 - (1 - _LIMB_SHARE) * grip)
    return Pin(body, track, force, lever * force * character.size, grip)
