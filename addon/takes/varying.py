"""Bake a shot several times, a little differently each time."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..commands.bake import bake_steps, require_no_render
from ..commands.directing import add_hit
from ..errors import SinewError
from ..progress import finish, portion
from ..ragdoll.maths.rotation import Array
from ..ragdoll.report.report import Report
from ..scene import cast, recipe
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.evaluate.private_scene import evaluate, scene_for
from ..scene.interrupts import uninterrupted
from ..scene.read.bodies import preview_skeleton, read_ragdoll
from ..scene.timing import frame_range, metres_per_unit
from ..scene.write.result import remove_result
from . import stored
from .changes import NUDGE, Variation, has_blows, require_something_to_vary, vary_shot
from .series import bake_each

AMOUNT = 0.3  # as the sidebar's
_NUDGE_SPEED = 8.0  # m/s on the chest, at an amount of 1
_UPSETS = {"tripped", "stepped", "knocked_down", "limp"}


@out_of_edit_mode()
def vary(
    armature: Object,
    count: int,
    seed: int = 0,
    amount: float = AMOUNT,
    compass: bool = False,
    mark: Object | None = None,
    progress: Callable[[float], object] | None = None,
) -> list[str]:
    """Bake and keep `count` variations of the shot. Returns their names, and shows the first.

    With `compass` the hits come from evenly spaced sides. With a `mark`, the take in which
    `armature` ends nearest to it comes first. The scene's settings are left as they were.
    """
    require_no_render()
    return finish(vary_steps(armature, count, seed, amount, compass, mark), progress)


def vary_steps(
    armature: Object,
    count: int,
    seed: int,
    amount: float,
    compass: bool,
    mark: Object | None,
    patience: float = math.inf,
) -> Generator[float, None, list[str]]:
    """`vary` in slices, as `bake_steps`. Closing it leaves the scene as it was."""
    scene, source = shot_of(armature)
    if count < 1:
        raise SinewError(f"There cannot be {count} variations. Ask for 1 or more")
    if not 0 <= amount <= 1:
        raise SinewError(f"The amount is {amount}. Use 0 to 1")
    target = Target(scene, source, mark) if mark else None
    takes = settings.of(scene).takes

    def keep(_index: int, _report: Report) -> str:
        name = stored.keep_take(source)
        if target:
            takes[name].miss = target.miss()
        return name

    variations = (Variation(seed, index, amount, count * compass) for index in range(count))
    with all_or_none(scene, source), ExitStack() as undo:
        yield from portion(prepare(scene, amount, compass, patience, undo), 0, 0)
        versions = [partial(varied, scene, source, variation) for variation in variations]
        names = yield from bake_each(scene, versions, keep, patience)
        if target:
            names.sort(key=lambda name: takes[name].miss)
            stored.rank(scene, names)
        stored.show_take(source, names[0])
    return names


def prepare(
    scene: Scene, amount: float, compass: bool, patience: float, undo: ExitStack
) -> Generator[float, None, None]:
    """Give a shot with no blow a nudge to vary, where someone first trips or falls, until `undo`.

    Only a bake tells when that is.
    """
    if not has_blows(scene):
        report = yield from bake_steps(scene, patience)
        if upset := next((moment for moment in report.story if moment.kind in _UPSETS), None):
            armature = next(each for each in cast.characters(scene) if each.name == upset.object)
            bodies = read_ragdoll(armature, preview_skeleton(scene, armature)).bodies
            frame = min(upset.frame or 0, frame_range(scene)[-2])
            chest = bodies.names[bodies.anatomy.chest]
            nudge = add_hit(armature, chest, frame, speed=_NUDGE_SPEED * amount)
            undo.callback(bpy.data.objects.remove, nudge)
            nudge.name, nudge[NUDGE], settings.of(nudge).hit.weaken = "Nudge", True, 0
    require_something_to_vary(scene, compass)


def shot_of(armature: Object) -> tuple[Scene, Object]:
    scene, source = stored.home_of(armature), cast.source_of(armature)
    if source not in cast.characters(scene):
        raise SinewError(f'"{source.name}" is not a character. Select an armature and press Set Up')
    return scene, source


@contextmanager
def changed(scene: Scene) -> Iterator[None]:
    """Whatever the block does to the hits and settings is undone after it."""
    before = recipe.capture(scene)
    try:
        yield
    finally:
        with uninterrupted():
            recipe.put_back(scene, before, recipe.present_blocks())


@contextmanager
def varied(scene: Scene, hero: Object, variation: Variation) -> Iterator[None]:
    with changed(scene):
        vary_shot(scene, hero, variation)
        yield


@contextmanager
def all_or_none(scene: Scene, source: Object) -> Iterator[None]:
    """If the block fails or is cancelled, its takes go, and the result from before is back."""
    stored.keep_edits(scene)
    own = settings.of(scene)
    before, notes = set(own.takes.keys()), (own.report, own.recipe, own.baked_from)
    shown = [take.name for take in own.takes if take.is_shown]
    sources = (*cast.characters(scene), *cast.props(scene))
    views = {obj: settings.of(obj).view for obj in sources}
    baked = list(filter(stored.is_baked, sources))
    spare = baked and stored.keep_take(baked[0], stored.unused_name(scene, "Before"))
    try:
        yield
    except BaseException:
        with uninterrupted():
            if spare:
                stored.show_take(source, spare)
            for obj, view in views.items():
                settings.of(obj).view = view
                if obj not in baked:
                    remove_result(obj)
            for name in set(own.takes.keys()) - before:
                stored.delete_take(source, name)
            own.report, own.recipe, own.baked_from = notes
            for name in shown:
                own.takes[name].is_shown = True
        raise
    if spare:
        stored.delete_take(source, spare)
        own.take_row = next(row for row, take in enumerate(own.takes) if take.is_shown)


class Target:
    """A mark, and where the character's hips are against it on the last frame. In metres."""

    def __init__(self, scene: Scene, source: Object, mark: Object) -> None:
        ragdoll = read_ragdoll(source, preview_skeleton(scene, source))
        self._scene, self._source, self._mark = scene, source, mark
        self._hips, self._unit = ragdoll.bodies.names[0], metres_per_unit(scene)
        self._size = ragdoll.skeleton.size * self._unit

    def offset(self) -> Array:
        """From the mark to the hips of the present result.

        Hips are never on the ground, so height counts only beyond the character's size.
        """
        rig = settings.of(self._source).physics_rig
        with scene_for(self._scene, [rig, self._mark]) as stage:
            graph = evaluate(stage, frame_range(self._scene)[-1])
            posed, mark = rig.evaluated_get(graph), self._mark.evaluated_get(graph)
            hips = posed.matrix_world @ posed.pose.bones[self._hips].head
            offset = np.array(hips - mark.matrix_world.translation, float) * self._unit
        offset[2] = max(abs(offset[2]) - self._size, 0)
        return np.asarray(offset)

    def miss(self) -> float:
        return float(np.linalg.norm(self.offset()))
