"""Whether something that a character has touched is really in its way."""

import numpy as np

from ..fitting.limbs import Anatomy, Limb
from ..fitting.stances import outline
from ..maths import rotation as rot
from ..maths.rotation import UP, Array
from ..model.course import Course
from ..model.shot import Collider
from ..model.take import Contact
from .senses import Senses

_ABOVE_THE_KNEE = 0.35  # legs under the hips: what is lower is tripped over, or stepped on
_WIDTH = 0.07  # sizes to each side of its middle: what is further out only brushes an arm
_IMMOVABLE = 0.5  # of its own mass: anything lighter is pushed along


def is_in_the_way(senses: Senses, anatomy: Anatomy, other: str, way: Array, reach: float) -> bool:
    """Whether its trunk would meet `other` within `reach` metres along the level `way`."""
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
    met = (collider for collider in shot.colliders if collider.name == other)
    span = way * reach + UP * _climb(senses.course, reach)
    return any(_is_crossed(collider, senses.frame, starts, span) for collider in met)


def top_of(senses: Senses, anatomy: Anatomy, leg: Limb, contact: Contact) -> float:
    """The height of the scenery just behind where `leg` touches it, up to that of the head."""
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


def _is_crossed(collider: Collider, frame: int, starts: Array, span: Array) -> bool:
    """Whether a line from any of `starts` along `span` goes through a triangle."""
    back = collider.pose[min(frame, len(collider.pose) - 1)].inverse()
    starts, span = back.apply(starts), rot.rotate(back.rotation, span)
    vertices = collider.vertices[min(frame, len(collider.vertices) - 1)]
    ends = np.concatenate([starts, starts + span])
    outside = np.concatenate([vertices < ends.min(0), vertices > ends.max(0)], 1) @ (
        1 << np.arange(6)
    )
    is_near = np.bitwise_and.reduce(outside[collider.triangles], axis=1) == 0
    a, b, c = vertices[collider.triangles[is_near].T].astype(float)
    across, away = rot.cross(span, c - a), starts[:, None] - a
    volume, turned = rot.dot(b - a, across), rot.cross(away, b - a)
    scale = np.divide(1, volume, out=np.zeros_like(volume), where=np.abs(volume) > 1e-18)
    u, v, along = (
        rot.dot(away, across) * scale,
        turned @ span * scale,
        rot.dot(turned, c - a) * scale,
    )
    return bool(((u >= 0) & (v >= 0) & (u + v <= 1) & (along > 0) & (along < 1)).any())
