"""Whether something that a character has touched is really in its way."""

import numpy as np

from ..fitting.gait import travel
from ..fitting.stances import outline
from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.rotation import UP, Array
from ..model.anatomy import Anatomy, Limb
from ..model.course import Course
from ..model.shot import Mode
from ..model.take import Contact
from .intent import Intent
from .senses import Senses

HEAD_ON = 0.7  # the cosine between travel and wall from which a character stops instead of turning
_REACH = 0.35  # sizes ahead within which an obstacle counts; more if it was touched further off
_INTO = 0.2  # sizes that the clip must still go on toward the wall, within the next second
_ABLE = 0.6  # the strength that a character needs to stop or turn
_ABOVE_THE_KNEE = 0.35  # legs under the hips: what is lower is tripped over, or stepped on
_WIDTH = 0.07  # sizes to each side of the trunk: what is further out only brushes an arm
_IMMOVABLE = 0.5  # share of the character's mass: anything lighter is pushed along


def obstacle(senses: Senses, anatomy: Anatomy, course: Course) -> Contact | None:
    """The most head-on contact with something that the trunk would walk into, or None."""
    walls, size = [contact for contact in senses.contacts if contact.is_wall], senses.character.size
    if not (walls and (way := rot.unit(travel(course))).any()):
        return None
    ahead = course.ahead(round(course.clip.fps)).position[:, 0]
    for wall in sorted(walls, key=lambda wall: float(wall.normal @ way)):
        goes_into = (
            ((ahead[0] - ahead) @ wall.normal).max() > _INTO * size * -(wall.normal @ way) > 0
        )
        room = max(_REACH * size, (senses.centres[0] - wall.point) @ wall.normal + _WIDTH * size)
        reach = room / max(-float(wall.normal @ way), _REACH)
        if goes_into and is_in_the_way(senses, anatomy, wall.other, way, reach):
            return wall
    return None


def can_choose_its_way(senses: Senses, intent: Intent) -> bool:
    modes = senses.character.controls.mode[senses.frame]
    return bool(intent.muscles.strength > _ABLE and modes[0] == Mode.MOTOR)


def wall_ahead(course: Course, anatomy: Anatomy, ground: Ground, frame: int, last: int) -> Array:
    """(rows, 2): for each clip row, the trunk's distance to the next wall, and its collider.

    `last` is the last frame of the Shot. Only walls that the trunk meets head-on count.
    """
    motion, lag = course.placed(course.clip.motion), frame - course.row
    trunk = motion[:, [0, 0, anatomy.chest]].apply(
        course.clip.character.bodies.centres[[0, 0, anatomy.chest]]
    )
    trunk[:, 0, 2] -= _ABOVE_THE_KNEE * anatomy.legs[0].length
    frames = np.clip(np.arange(len(trunk) - 1) + lag, 0, last)[:, None]
    spans = np.diff(trunk, axis=0)
    hits = ground.cast(trunk[:-1], spans, frames)
    is_met = hits.is_wall & (-rot.dot(hits.normal, rot.unit(spans * rot.LEVEL)) > HEAD_ON)
    gone = np.append(0, rot.length(spans[:, 1] * rot.LEVEL).cumsum())
    met = np.append(gone[:-1] + np.where(is_met, hits.distance, np.inf).min(1), np.inf)
    names = np.append(hits.collider[np.arange(len(spans)), is_met.argmax(1)], -1)
    rows = np.minimum.accumulate(
        np.where(np.isfinite(met), np.arange(len(met)), len(met) - 1)[::-1]
    )[::-1]
    return np.stack([met[rows] - gone, names[rows]], 1)


def is_in_the_way(senses: Senses, anatomy: Anatomy, other: str, way: Array, reach: float) -> bool:
    """Whether the trunk would meet `other` within `reach` metres along the level `way`."""
    character, shot, centres = senses.character, senses.surroundings.shot, senses.centres
    hips = senses.pose.position[[leg.hip for leg in anatomy.legs], 2].min()
    low, high = hips - _ABOVE_THE_KNEE * anatomy.legs[0].length, centres[anatomy.head, 2]
    aside, width = rot.cross(UP, way), _WIDTH * character.size
    front = centres[[0, anatomy.chest, anatomy.head]] @ way - centres[0] @ way
    start, reach = centres[0] * rot.LEVEL, reach + max(front.max(), 0)
    for body in shot.characters:
        if body.name == other and body.mass > _IMMOVABLE * character.mass:
            pose = senses.surroundings.motions[other][senses.frame]
            points = outline(body, pose, range(len(pose)), senses.frame) - start
            for shape in np.split(points, np.cumsum([len(s.points) for s in body.shapes])[:-1]):
                spans = shape @ np.array([way, aside, UP]).T
                if (
                    (spans.max(0) > [0, -width, low]) & (spans.min(0) < [reach, width, high])
                ).all():
                    return True
    heights, sides = np.linspace(low, max(high, hips), 6), np.linspace(-width, width, 3)
    starts = (start + heights[:, None, None] * UP + sides[:, None] * aside).reshape(-1, 3)
    span = way * reach + UP * _climb(senses.course, reach)
    return bool(senses.ground.only(other).cast(starts, span, senses.frame).found.any())


def top_of(senses: Senses, anatomy: Anatomy, leg: Limb, contact: Contact) -> float:
    """The height of the scenery just beyond where `leg` touches it, at most the head's height."""
    way = -rot.unit(contact.normal * rot.LEVEL)
    beyond = contact.point + way * leg.length * np.array([[0.01], [0.04], [0.1]])
    beyond[:, 2] = senses.centres[anatomy.head, 2]
    return float(senses.ground.under(beyond, senses.frame).height.max())


def _climb(course: Course, reach: float) -> float:
    """How far a course that is fitted to the ground rises within `reach`: stairs are no wall."""
    if not (level := course.clip.character.level):
        return 0.0
    path, heights = level.motion.position[course.row :, 0], level.carry.position[course.row :, 2]
    gone = np.maximum.accumulate(rot.length((path - path[0]) * rot.LEVEL))
    return max(float(np.interp(reach, gone, heights) - heights[0]), 0.0)
