"""Finds what a body stands on, and the acceleration that it has to lean against."""

import numpy as np

from ..legs.build import Build
from ..legs.guide import floors_of
from ..legs.stance import Footing
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import UP, Array
from ..model.course import Course
from .senses import Senses

_GRIP = 0.6  # the friction of what is no collider


def feel(
    senses: Senses, build: Build, velocity: Array, felt: Array, floor: float | None
) -> Footing:
    """The body's `Footing` on this frame. `floor`, if given, is a height to use as the ground."""
    character, pose, colliders = senses.character, senses.pose, senses.ground.colliders
    soles, legs = build.soles(pose), np.arange(len(build.legs))
    floors, normals = np.full(soles.shape[:2], floor, float), np.tile(UP, (len(legs), 1))
    frictions = np.full(len(legs), _GRIP)
    if floor is None:
        spots = senses.ground.under(soles + UP * 1.2 * character.sink, senses.frame)
        floors = np.where(spots.is_standable, spots.height + character.skin, -np.inf)
        nearest = legs, (soles[..., 2] - floors).argmin(1)
        normals = np.where(spots.is_standable[nearest][:, None], spots.normal[nearest], UP)
        for leg, collider in enumerate(spots.collider[nearest].tolist()):
            frictions[leg] = colliders[collider].friction[senses.frame] if collider >= 0 else _GRIP
    for contact in senses.contacts:  # a prop, another character, or an edge between the corners
        for leg, limb in enumerate(build.legs):
            is_clear = (soles[leg, :, 2] - floors[leg]).min() > character.sink
            if contact.is_ground and contact.body in limb.extremity and is_clear:
                floors[leg] = contact.point[2]
    mass, centre = load(senses)
    centre = senses.centre + (centre - senses.centre) * mass / (mass + character.mass)
    joints = build.ankles(pose), pose.position[build.hips], pose.position[build.knees]
    ride = ground_motion(senses, build)[0]
    return Footing(
        centre, velocity, ride, felt, pose[0], *joints, soles, floors, normals, frictions
    )


def stand_in_floor(senses: Senses, course: Course) -> float | None:
    """The height of the `course`'s own floor if the scene has no ground under it, else None."""
    first = senses.character.motion[0].apply(senses.character.bodies.centres)
    spots = senses.ground.under(senses.centres, senses.frame), senses.ground.under(first, 0)
    if senses.is_borne or any(each.found.any() for each in spots):
        return None
    raised = course.placed(Pose.identity()).position[2]
    return float(course.clip.derived(floors_of)[course.row] + raised)


def ground_motion(senses: Senses, build: Build) -> tuple[Array, Array, bool]:
    """The velocity and acceleration of the ground underfoot, and whether it is too steep."""
    shot, frame = senses.surroundings.shot, senses.frame
    if len(senses.surroundings.fixed) == len(shot.colliders) or shot.frame_count < 3:
        return np.zeros(3), np.zeros(3), False
    feet = senses.centres[build.feet]
    foot, middle = feet[feet[:, 2].argmin()], min(max(frame, 1), shot.frame_count - 2)
    spot = senses.ground.under(foot + UP * senses.character.sink, frame)
    if not foot[2] - spot.height < build.leg / 2:
        return np.zeros(3), np.zeros(3), False
    collider = int(spot.collider)
    a, b, c = senses.ground.carrying(collider, frame, middle + np.arange(-1, 2)).apply(foot)
    grip = senses.ground.colliders[collider].friction[frame] * spot.normal[2]
    is_steep = bool(rot.length(spot.normal[:2]) > grip)
    return (c - b) * shot.fps, (a - 2 * b + c) * shot.fps**2, is_steep


def load(senses: Senses) -> tuple[float, Array]:
    """The mass of the props that the character holds off the ground, and their centre of mass."""
    shot, mass, moment = senses.surroundings.shot, 0.0, np.zeros(3)
    links = senses.last_command.links if senses.last_command else ()
    for prop in (shot.characters[index] for index in sorted({k.other for k in links if k.torque})):
        pose = senses.surroundings.motions[prop.name][senses.frame]
        centre = prop.centre(pose)
        ground = senses.ground.under(centre, senses.frame).height
        if prop.heights(pose).min() - ground > senses.character.sink / 3:
            mass, moment = mass + prop.mass, moment + prop.mass * centre
    return mass, moment / (mass or 1)
