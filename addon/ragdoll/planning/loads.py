"""Puts both hands of an animation on a prop that is carried, before anything is simulated.

The holds then find the hands in place, and the arms no longer swing against each other.
"""

from dataclasses import replace

import numpy as np

from ..fitting.ragdoll import admitting
from ..fitting.stances import outline
from ..geometry.nearest import on_hull
from ..maths import rotation as rot
from ..maths.easing import ease
from ..maths.limb_ik import arc, reach
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.anatomy import Limb
from ..model.holds import Hold
from ..model.joint_space import to_joints, to_world
from ..model.shot import Character, Shot

_FRONT, _LEFT = np.eye(3)[:2]
_UNDER = 0.62  # arms under the shoulders at which the hands carry
_AHEAD, _DEEPEST = 0.45, 0.65  # arms before the shoulders: the least, and the most for a hand
_CLEAR = 0.04  # arms between the load and the belly
_WIDEST = 0.55  # arms by which a hand can go out from its shoulder
_FINGERS = np.array([0.94, 0, -0.34])  # where they point
_ELBOW = np.array([-0.6, 0.35, -0.7])  # and where the left elbow does
_LIFT_TIME, _RETURN_TIME = 0.7, 0.5  # seconds: to bring it to the body, and to lower the arms


def with_loads(shot: Shot) -> Shot:
    props = {character.name: character for character in shot.characters if character.prop}
    cast = list(shot.characters)
    for index, character in enumerate(shot.characters):
        # Each load has a hold for either hand.
        loads = {(h.other, h.frame): h for h in character.holds if h.carries}
        for hold in loads.values():
            load, row = props[hold.other], hold.frame + hold.lead
            if can_take(character, load, row, load.motion[row, 0]):
                cast[index] = _carrying(cast[index], load, hold, shot.fps)
    return replace(shot, characters=tuple(cast))


def widest(character: Character) -> float:
    """The width of the widest load that the character can get its hands around."""
    left, right = character.bodies.anatomy.arms
    shoulders = character.bodies.anatomy.rest.position[[left.hip, right.hip]]
    return float(rot.length(shoulders[0] - shoulders[1]) + 2 * _WIDEST * left.length)


def can_take(character: Character, load: Character, row: int, place: Pose) -> bool:
    """Whether the `load` at `place` is in front of the character on `row`, and within reach."""
    frame = _yoke(character)[row]
    place = frame.inverse() @ place
    for arm in character.bodies.anatomy.arms:
        wrist = (place @ _wrist(character, arm, load, place)).position
        shoulder = frame.inverse().apply(character.motion.position[row, arm.hip])
        if rot.length(wrist - shoulder) > arm.length:
            return False
    return bool(place.apply(load.bodies.centres[0]) @ _FRONT > 0)


def in_hands(character: Character, load: Character, row: int) -> Pose:
    """Where the `load` is when it is carried on `row`, in the world."""
    frame = _yoke(character)[row]
    return frame @ _at_ease(character, load, frame.inverse() @ load.motion[row, 0], row)


def _carrying(character: Character, load: Character, hold: Hold, fps: float) -> Character:
    bodies, frames, first = character.bodies, _yoke(character), hold.frame + hold.lead
    rows, last = np.arange(len(frames)), hold.frame + hold.frames
    taken = frames[first].inverse() @ load.motion[first, 0]
    lifted = ease((rows - first) / fps, 0, _LIFT_TIME)
    path = frames @ taken[None].mix(_at_ease(character, load, taken, first)[None], lifted)
    shares = ease(rows, hold.frame, first) if hold.lead else 1.0 * (rows >= first)
    shares = shares * ease((rows - last) / fps, _RETURN_TIME, 0)

    joints = to_joints(bodies, character.motion)
    bent = joints.copy()
    for arm in bodies.anatomy.arms:
        wrists = path @ _wrist(character, arm, load, taken)
        elbows = rot.rotate(frames.rotation, _ELBOW * [1, arm.side, 1])
        reach(arm, bent, wrists.position, wrists.rotation, elbows)
    arms = [body for arm in bodies.anatomy.arms for body in arm.bodies]
    turns = joints.mix(bent, shares[:, None]).rotation[:, arms]

    def laden(motion: Pose) -> Pose:
        own = to_joints(bodies, motion)
        own.rotation[:, arms] = turns
        return to_world(bodies, own)

    motion, level = laden(character.motion), character.level
    level = level and replace(level, motion=laden(level.motion))
    unladen = rot.without_flips(joints.rotation) if character.unladen is None else character.unladen
    bodies = admitting(bodies, motion)
    return replace(character, bodies=bodies, motion=motion, level=level, unladen=unladen)


def _yoke(character: Character) -> Pose:
    """(frames,): a level frame between the shoulders, with X to the front of the chest."""
    anatomy, motion = character.bodies.anatomy, character.motion
    left = rot.rotate(anatomy.turn(motion, anatomy.chest), _LEFT)
    middle = motion.position[:, [arm.hip for arm in anatomy.arms]].mean(1)
    return Pose(middle, rot.about_up(np.arctan2(-left[:, 0], left[:, 1])))


def _at_ease(character: Character, load: Character, taken: Pose, row: int) -> Pose:
    """Where the load is carried, in the axes of `_yoke`: before the belly, turned as `taken`."""
    anatomy, motion = character.bodies.anatomy, character.motion
    length, back = anatomy.arms[0].length, _yoke(character)[row].inverse()
    belly = back.apply(outline(character, motion[row], anatomy.trunk, row))[:, 0].max()
    low, high = _bounds(load, taken)
    ahead = max(belly + _CLEAR * length + (high - low)[0] / 2, _AHEAD * length)
    middle = ahead * _FRONT - _UNDER * length * UP
    return Pose(taken.position + middle - (low + high) / 2, taken.rotation)


def _bounds(load: Character, place: Pose) -> Array:
    points = outline(load, place[None], [0])
    return np.stack([points.min(0), points.max(0)])


def _wrist(character: Character, arm: Limb, load: Character, taken: Pose) -> Pose:
    """The pose of the end of `arm` on the load, with the palm flat on that side of it."""
    shape, rest = character.shapes[arm.foot], character.bodies.anatomy.rest[arm.foot]
    low, high = _bounds(load, taken)
    side, inward = (low + high) / 2, -arm.side * _LEFT
    side[0] = min(side[0], low[0] + (_DEEPEST - _AHEAD) * arm.length)
    side[1] = high[1] if arm.side > 0 else low[1]
    side = on_hull(outline(load, taken[None], [0]), side)

    along = rot.unit(shape.pose.position)
    palm = rot.rotate(shape.pose.rotation, np.eye(3)[shape.size.argmin()])
    # At rest a palm faces down or to the body.
    palm *= np.copysign(1, rot.rotate(rest.rotation, palm) @ (inward - UP))
    turn = arc(along, _FINGERS)
    across = rot.rotate(turn, palm - along * (palm @ along))
    roll = np.arctan2(rot.cross(across, inward) @ _FINGERS, across @ inward)
    turn = rot.multiply(rot.from_vector(_FINGERS * roll), turn)
    skin = rot.rotate(turn, shape.pose.apply(shape.points) - shape.pose.position) @ inward
    end = (arm.tip if arm.end is None else 0) - shape.pose.position
    return taken.inverse() @ Pose(side - inward * skin.max() + rot.rotate(turn, end), turn)
