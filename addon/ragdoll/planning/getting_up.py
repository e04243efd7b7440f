"""The way from lying on the ground back into the animation."""

import random
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..geometry.ground import Ground
from ..maths import rotation as rot
from ..maths.pose import Pose
from ..maths.rotation import LEVEL
from ..model.course import Clip, Course
from ..model.shot import Character
from .get_up.choosing import has_own_way, ways_up
from .get_up.grounding import grounded
from .get_up.judging import badness, faults_of
from .get_up.script import LEAD_IN, START, Script, Wish, facing
from .get_up.site import Others, survey
from .get_up.way import Fallen
from .optimiser.physique import Physique

__all__ = ["LEAD_IN", "GetUpPlan", "has_own_way", "plan_get_up"]

_TRIES = 3
# A joint's axis with less range than this stays as sketched. It would cost time, and hardly help.
_STIFF, _STIFF_TRUNK = np.radians([32, 20])
# A later way must be less bad by so much; and by so much more for each size that it suits less.
_SECOND_CHOICE, _UNSUITED = 0.25, 5.0
_GOOD = 0.1  # the badness of a draft
_TEMPO = (0.88, 1.1)  # times as long as usual, by the seed


@dataclass(frozen=True)
class GetUpPlan:
    clip: Clip  # starts on the frame on which it was planned
    onward: Course  # the animation, from the clip's last row on
    route: str  # its name


def plan_get_up(
    character: Character,
    ground: Ground,
    frame: int,
    pose: Pose,
    course: Course,
    clip: Clip,
    others: Others = (),
) -> GetUpPlan | None:
    """Plans the way from `pose` into `clip`, the level animation, at the row of `course`.

    It takes the first route whose plan is good, or else the least bad. None if none is fit to play.
    """
    anatomy, reflexes = character.bodies.anatomy, character.reflexes
    physique = _physique(character, row := round(course.animation_row))
    site = survey(ground, others, frame, character, pose, float(physique.bottom(course.pose)))
    if not site:
        return None
    fallen, seed = Fallen(physique, anatomy, site, pose), f"{character.seed} {frame}"
    heading = rot.about_up(facing(anatomy, course.pose) - facing(anatomy, clip.motion[row]))
    seconds, tempo = reflexes.get_up_time[frame], random.Random(seed).uniform(*_TEMPO)
    wish = Wish(row, heading if reflexes.turn_back[frame] else None, seconds, tempo)
    ways = list(islice(ways_up(fallen, character.get_ups, clip.fps, seconds, seed), _TRIES))
    best, least = None, np.inf
    for place, way in enumerate(ways):
        against = _SECOND_CHOICE * place + _UNSUITED * max(way.cost - ways[0].cost, 0)
        if against > least:
            break
        script = Script(physique, way, clip, wish)
        motion, bad = _best_draft(fallen, script, clip.fps)
        if (bad := against + bad) < least:
            # The user's own action is theirs to judge, unless it does not fit the place at all.
            best, least = (script, motion), -1.0 if way.is_action else bad
    if not best:
        return None
    script, motion = best
    rows, placement = script.rows(script.times), _placement(fallen, script, motion, clip)
    frames = np.minimum(frame + np.arange(len(rows)), len(character.motion) - 1)
    bearer = ground.under(physique.centre(motion[-1:]), frame).collider[0]
    ride = ground.carrying(int(bearer), frame, frames)
    onward = Course(clip, round(rows[-1]), placement=ride[-1] @ placement)
    return GetUpPlan(clip.planned(ride[:, None] @ motion, rows), onward, script.way.route.name)


def _best_draft(fallen: Fallen, script: Script, fps: float) -> tuple[Pose, float]:
    """The least bad draft, and its badness. Drafting stops at one that is good, or unplayable."""
    judged: list[tuple[Pose, float]] = []
    for motion in grounded(fallen, script, fps):
        judged.append((motion, bad := badness(faults_of(fallen, script, motion))))
        if not _GOOD < bad < np.inf:
            break
    return min(judged, key=lambda draft: draft[1])


def _physique(character: Character, row: int) -> Physique:
    physique = Physique.of(character, row).as_it_looks()
    is_trunk = np.isin(range(1, len(character.bodies)), character.bodies.anatomy.trunk)[:, None]
    is_supple = np.diff(physique.limits)[..., 0] > np.where(is_trunk, _STIFF_TRUNK, _STIFF)
    return physique.stiffened(np.insert(is_supple, 0, True, 0))


def _placement(fallen: Fallen, script: Script, motion: Pose, clip: Clip) -> Pose:
    """Takes the clip to where `motion` ends."""
    turn, site = rot.multiply(script.turn, script.heading), fallen.site
    row = min(round(script.rows(script.times)[-1]), len(clip) - 1)
    shift = (motion.position[-1, 0] - rot.rotate(turn, clip.motion.position[row, 0])) * LEVEL
    soles = fallen.physique.outline(motion[-round(START * clip.fps) :][0]).reshape(-1, 3)
    lowest = soles[soles[:, 2].argmin()]
    drop = site.floor(lowest) + site.rise(lowest) - script.floor
    shift[2] = drop if abs(drop) > clip.character.sink else 0
    return Pose(shift, turn)
