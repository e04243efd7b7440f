"""The way from lying on the ground back into the animation."""

from dataclasses import dataclass

import numpy as np

from ..fitting.limbs import anatomy_of
from ..geometry.ground import Ground
from ..maths.pose import Pose
from ..model.course import Clip, Course
from ..model.shot import Character
from .lying import choose_way
from .physique import Physique
from .rising import Wish, facing, plan_rise, yaw
from .site import survey


@dataclass(frozen=True)
class GetUpPlan:
    clip: Clip  # starts on the frame on which it was planned
    onward: Course  # the animation, from the clip's last row on


def plan_get_up(
    character: Character, ground: Ground, frame: int, pose: Pose, course: Course, clip: Clip
) -> GetUpPlan | None:
    """From `pose` into `clip`, its animation on level ground, at the row that `course` has reached.

    None if there is no way up from there.
    """
    anatomy, reflexes, row = anatomy_of(character), character.reflexes, round(course.animation_row)
    physique, centres = Physique.of(character, row), pose.apply(character.bodies.centres)
    site = survey(
        lambda points: ground.under(points, frame).height,
        ground.colliders,
        frame,
        centres,
        character.heights(pose)[:, 0],
        character.size,
    )
    way = site and choose_way(physique, anatomy, site, pose, character.get_ups, clip.fps)
    if not (site and way):
        return None
    heading = yaw(facing(anatomy, course.pose) - facing(anatomy, clip.motion[row]))
    wish = Wish(row, heading if reflexes.turn_back[frame] else None, reflexes.get_up_time[frame])
    plan = plan_rise(physique, anatomy, site, way, clip, wish)
    frames = np.minimum(frame + np.arange(len(plan.rows)), len(character.motion) - 1)
    ride = ground.carrying(int(ground.under(centres[:1], frame).collider[0]), frame, frames)
    onward = Course(clip, round(plan.rows[-1]), placement=ride[-1] @ plan.placement)
    return GetUpPlan(clip.planned(ride[:, None] @ plan.motion, plan.rows), onward)
