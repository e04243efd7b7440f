"""Bake each reaction until a take of it is good: harder, softer, or with another seed."""

import math
import random
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from mathutils import Quaternion, Vector

from .. import settings
from ..commands.directing import add_hit
from ..files.footage import film_result
from ..progress import portion
from ..ragdoll.report.report import Report
from ..scene.timing import frame_range
from ..takes.series import bake_each
from .kinds import Clip, Fault, Reaction
from .motion import Figure, Motion
from .workshop import Workshop

HIT_FRAME = 2  # the workshop's frame on which each take starts
_TRIES = 8
_PERSON = 1.8  # metres
_STEP = 1.4  # the factor on the speed, until one try was too soft and one too hard
_ASTRAY, _SPREAD = math.radians(25), 0.2  # of a later try's direction and speed, either way


@dataclass(frozen=True)
class Found:
    clip: Clip
    report: Report


class _Search:
    def __init__(self, reaction: Reaction, size: float, seed: int) -> None:
        self.reaction, self.side = reaction, reaction.side
        self.speed = self._aim = reaction.speed * math.sqrt(size)
        self._dice = random.Random(f"{seed} {reaction.name}")
        self.seed = self._dice.getrandbits(30)
        self._soft, self._hard, self.is_high = 0.0, math.inf, False

    def learn(self, fault: Fault) -> None:
        self.seed = self._dice.getrandbits(30)
        if fault is Fault.SLUMPED:  # a blow to the head topples it best; then a harder one
            self._aim *= _STEP if self.is_high else 1
            self.is_high = True
        if fault in (Fault.SLUMPED, Fault.UNLUCKY):
            self.side = self.reaction.side + _ASTRAY * self._dice.uniform(-1, 1)
            self.speed = self._aim * (1 + _SPREAD * self._dice.uniform(-1, 1))
            return
        if fault is Fault.TOO_SOFT:
            self._soft = self.speed
        else:
            self._hard = self.speed
        if self._soft and self._hard < math.inf:
            self._aim = math.sqrt(self._soft * self._hard)
        else:
            self._aim = self.speed * (_STEP if self._soft else 1 / _STEP)
        self.speed = self._aim


def find_takes(
    workshop: Workshop, figure: Figure, reactions: list[Reaction], seed: int, patience: float
) -> Generator[float, None, dict[str, Found]]:
    """By name. A reaction of which no take was good is left out."""
    scene, armature, anatomy = workshop.scene, workshop.armature, figure.ragdoll.bodies.anatomy
    back = Vector((-anatomy.facing(figure.standing)).tolist())
    bodies = figure.ragdoll.bodies
    arrow = add_hit(armature, bodies.names[anatomy.chest], HIT_FRAME, back[:])
    hit, centres = settings.of(arrow).hit, figure.standing.apply(bodies.centres) / figure.scale

    slowness = math.sqrt(max(figure.height / _PERSON, 1))

    @contextmanager
    def version(search: _Search) -> Iterator[None]:
        way = Quaternion((0, 0, 1), search.side) @ back
        body = anatomy.head if search.is_high else anatomy.chest
        hit.bone, hit.speed = bodies.names[body], search.speed
        arrow.location = Vector(centres[body].tolist()) - way * arrow.empty_display_size
        arrow.rotation_euler = way.to_track_quat("Z", "Y").to_euler()
        scene.frame_end = HIT_FRAME + round(search.reaction.seconds * slowness * figure.fps)
        with ExitStack() as undo:
            own = settings.of(armature)
            for name, value in {**search.reaction.settings, "seed": search.seed}.items():
                undo.callback(setattr, own, name, getattr(own, name))
                setattr(own, name, value)
            yield

    def judge(searches: list[_Search], row: int, report: Report) -> Found | Fault:
        footage = film_result(scene, armature, frame_range(scene)[HIT_FRAME - 1 :])
        clip = searches[row].reaction.cut(Motion(figure, footage), report)
        return Found(clip, report) if isinstance(clip, Clip) else clip

    found: dict[str, Found] = {}
    # The longest first, so that no core is left with one at the end.
    longest_first = sorted(reactions, key=lambda reaction: -reaction.seconds)
    searches = [_Search(each, figure.height / _PERSON, seed) for each in longest_first]
    for done in range(_TRIES):
        versions = [partial(version, search) for search in searches]
        work = bake_each(scene, versions, partial(judge, searches), patience)
        verdicts = yield from portion(work, 1 - 0.4**done, 1 - 0.4 ** (done + 1))
        for search, verdict in zip(searches, verdicts, strict=True):
            if isinstance(verdict, Found):
                found[search.reaction.name] = verdict
            else:
                search.learn(verdict)
        searches = [search for search in searches if search.reaction.name not in found]
    return {each.name: found[each.name] for each in reactions if each.name in found}
