"""Bake: read the scene, simulate, and key the result."""

import json
import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial

import bpy
from bpy.types import Object, Scene

from .. import settings
from ..aircraft import aircraft_in, fly
from ..apply import original_animation
from ..apply.original import result_action, result_layers
from ..errors import SinewError
from ..native import update_rigid_bodies
from ..processes.cores import one_thread
from ..processes.pool import sparing_blender
from ..progress import Result, finish, in_turn, portion
from ..ragdoll.maths import memory
from ..ragdoll.maths.rotation import Array
from ..ragdoll.model.shot import Shot
from ..ragdoll.model.take import Diverged, Run, Solver
from ..ragdoll.report.findings import summarise
from ..ragdoll.report.outcome import CharacterResult
from ..ragdoll.report.report import Finding, Report
from ..ragdoll.run.time_scale import slowed
from ..scene import cast, recipe
from ..scene.check import fingerprints
from ..scene.check.crossings import find_crossings
from ..scene.check.problems import Measures, Problem, find_problems
from ..scene.evaluate.edit_mode import out_of_edit_mode
from ..scene.interrupts import undone_on_failure, uninterrupted
from ..scene.read.joint_limits import used_limits
from ..scene.read.reading import Reading, read_shot
from ..scene.realism import may_have_realism
from ..scene.timing import frame_range
from ..scene.waves import in_waves
from ..scene.write.clip_keys import with_clip
from ..scene.write.copies import Made
from ..scene.write.physics_rig import RigInputs
from ..scene.write.preview import end_previews
from ..scene.write.result import install_results, leftovers, remove_leftover, remove_result
from ..scene.write.ropes import Ropes, shape_ropes, write_ropes
from ..settings.renames import follow_renamed_bones
from ..settings.versions import require_current, stamp
from ..solvers import choice, keep_choice, simulate
from ..solvers.abilities import standing_in
from ..takes.stored import keep_edits
from .previews import previews

_WORTH_A_SWAP = 0.15  # seconds of work: after each swap of actions, Blender rebuilds its graphs
Solve = Callable[..., Run]  # as `simulate`


@out_of_edit_mode()
def bake(scene: Scene | None = None, progress: Callable[[float], object] | None = None) -> Report:
    """Simulate every character, prop and aircraft of `scene`, and key the result.

    `progress` is called with the share that is done. On a `SinewError` nothing has changed.
    """
    require_no_render()
    return finish(bake_steps(scene or bpy.context.scene), progress)  # type: ignore[arg-type]


def require_no_render() -> None:
    if is_rendering():  # it cannot end while a script waits for it
        raise SinewError("A render is running. Bake when it has finished")


def is_rendering() -> bool:
    """A bake must wait for a render, whose thread reads the objects that the bake replaces."""
    return bpy.app.is_job_running("RENDER")


def bake_steps(
    scene: Scene, patience: float = math.inf, solve: Solve = simulate, is_live: bool = False
) -> Generator[float, None, Report]:
    """`bake` in steps. A `patience`, in seconds, makes them short and has child processes help.

    The scene is as it was at every yield, so closing the generator cancels the bake. But
    one that `is_live` shows the result as it comes, until it ends or is closed.
    """
    work = _previewing(_bake(scene, patience, solve, is_live))
    if patience < math.inf:
        return _within(_sparing, work)
    return _within_once(one_thread(), work)  # entering it at each step would slow the bake


def _previewing(work: Generator[float, None, Report]) -> Generator[float, None, Report]:
    end_previews()
    try:
        return (yield from work)
    finally:
        end_previews()


def _bake(
    scene: Scene, patience: float, solve: Solve, is_live: bool
) -> Generator[float, None, Report]:
    frames, armatures = frame_range(scene), cast.characters(scene)
    sources = [*armatures, *cast.props(scene)]
    has_bodies, has_aircraft = bool(sources), bool(aircraft_in(scene))
    if not (has_bodies or has_aircraft or _unwanted(scene)):
        raise SinewError(f'"{scene.name}" has nothing to bake. Select an armature and press Set Up')
    require_current(scene)
    for armature in armatures:
        require_current(armature)
    follow_renamed_bones()
    memory.tidy()
    # Only a sidebar reads the digest, which would be a tenth of a script's bake.
    is_watched = patience < math.inf or not bpy.app.background
    baked_from = ""
    if is_watched and not is_live:  # Live drops a bake at any edit, so its digest can wait
        baked_from = yield from portion(fingerprints.shot_steps(scene), 0, 0)
    seconds: dict[str, float] = {}

    @contextmanager
    def stage(name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[name] = time.perf_counter() - start

    report, reading, flights = Report(), None, None
    outcomes: list[CharacterResult] = []
    ropes: Ropes = {}
    if has_aircraft:
        with stage("fly"):
            flights = yield from portion(fly(scene, frames), 0, 0.1 if has_bodies else 1)
    if has_bodies:
        read = 0.7 if any(map(may_have_realism, armatures)) else 0.3
        with stage("sample"):
            sampling = read_shot(scene, patience, flights.matrices() if flights else None)
            reading = yield from portion(_as_animated(sources, sampling), 0.1, read)
        with stage("simulate"):
            run = partial(_run, partial(solve, solver=choice(scene)), frames, reading.time_scales)
            if is_live:
                yield from portion(previews(scene, reading, frames, run), read, 0.9)
                baked_from = yield from portion(fingerprints.shot_steps(scene), read, read)
            waves = in_waves(scene, reading, frames, run)
            reading, outcomes = yield from portion(waves, read, 0.9)
            yield 0.9
            report = summarise(outcomes)
            crossings = find_crossings(scene, outcomes, reading.scale)
            report = replace(report, notes=(*crossings, *report.notes))
            ropes = shape_ropes(reading.shot, outcomes, reading.scale)
            yield 0.9
        if reason := standing_in(choice(scene)):
            report = replace(report, notes=(*report.notes, Finding(reason)))
    problems = [problem.finding() for problem in _problems(scene, reading)]
    report = replace(report, warnings=(*problems, *report.warnings))

    if flights:
        warnings, notes = (*report.warnings, *flights.warnings), (*report.notes, *flights.notes)
        report = replace(report, warnings=warnings, notes=notes)

    with ExitStack() as to_the_end:
        with stage("keys"):
            results = yield from undone_on_failure(_build(scene, reading, outcomes, to_the_end))
            if kept := keep_edits(scene):
                report = replace(report, notes=(kept, *report.notes))
            if flights:
                flights.write()
            _install(scene, results, reading.played.frames if reading else ())
            write_ropes(scene, ropes, frames)
            if reading:
                update_rigid_bodies(scene, reading)
        report = replace(report, seconds=seconds)
        settings.of(scene).report = json.dumps(report.to_dict())
        stamp(scene)
        keep_choice(scene)
        recipe.note_bake(scene)
        if is_watched and (flights or not baked_from):  # a flight is keyed on the aircraft itself
            baked_from = fingerprints.of_shot(scene)
        settings.of(scene).baked_from = baked_from
    return report


def _problems(scene: Scene, reading: Reading | None) -> list[Problem]:
    """The scene's problems, except for the leftovers that this bake removes."""
    fits = dict(zip(reading.sources, reading.ragdolls, strict=True)) if reading else {}

    def measure(obj: Object) -> Measures:
        assert reading
        path = fits[obj].motion.position[:, 0] / reading.scale
        return Measures(fits[obj].skeleton.size, used_limits(fits[obj]), path)

    found = find_problems(scene, measure)
    solved = _unwanted(scene)
    return [problem for problem in found if problem.object not in solved]


def _run(solver: Solver, frames: range, time_scales: Array | None, shot: Shot) -> Run:
    try:
        return (yield from slowed(shot, time_scales, solver))
    except Diverged as error:
        who = f'"{error.bone}" of "{error.character}"' if error.bone else f'"{error.character}"'
        raise SinewError(
            f"The simulation diverged at frame {frames[error.frame]}: {who} flew"
            " off. Look there for a hit or a force field that is far too strong, or a collider"
            " that jumps; or raise the Quality"
        ) from None


def _build(
    scene: Scene, reading: Reading | None, outcomes: list[CharacterResult], to_the_end: ExitStack
) -> Generator[float, None, Made]:
    """Build the new physics rigs. From then on, Ctrl+C waits until `to_the_end` closes."""
    results: Made = {}
    if reading:
        cast_list = zip(reading.sources, outcomes, strict=True)
        works = [with_clip(RigInputs.of(scene, reading, *each)) for each in cast_list]
        made = yield from portion(in_turn(works), 0.9, 1)
        results = dict(zip(reading.sources, made, strict=True))
    yield 1.0
    to_the_end.enter_context(uninterrupted())
    return results


def _install(scene: Scene, results: Made, frames: Sequence[int]) -> None:
    for obj in _unwanted(scene):
        remove_leftover(obj)
    install_results(scene, results, frames)
    for source in results:
        if settings.of(source).view == "ANIMATED":
            settings.of(source).view = "SIMULATED"
    for obj in cast.originals(scene):
        if obj not in results and cast.physics_rig(obj) and obj.type != "ARMATURE":
            remove_result(obj)  # it is no longer a prop


def _unwanted(scene: Scene) -> list[Object]:
    """The leftovers that a bake removes.

    A character's result stays, as it works without its source.
    """
    return [
        obj for obj in leftovers(scene) if obj.type != "ARMATURE" or not cast.is_physics_rig(obj)
    ]


@contextmanager
def _sparing() -> Iterator[None]:
    with one_thread(), sparing_blender(True):
        yield


def _within_once(
    context: AbstractContextManager[None], work: Generator[float, None, Result]
) -> Generator[float, None, Result]:
    with context:
        return (yield from work)


def _as_animated(
    sources: list[Object], work: Generator[float, None, Result]
) -> Generator[float, None, Result]:
    """Run `work` with the animation that the sources had before Apply.

    The user never sees the swap.
    """
    applied = [source for source in sources if result_action(source) or result_layers(source)]

    @contextmanager
    def originals() -> Iterator[None]:
        with ExitStack() as stack:
            for source in applied:
                stack.enter_context(original_animation(source))
            yield

    return _within(originals, work, _WORTH_A_SWAP) if applied else work


def _within(
    context: Callable[[], AbstractContextManager[None]],
    work: Generator[float, None, Result],
    seconds: float = 0.0,
) -> Generator[float, None, Result]:
    """Run `work` inside `context()`, for `seconds` at a time, and leave that at each yield."""
    with closing(work):
        while True:
            with context():
                deadline = time.perf_counter() + seconds
                try:
                    share = next(work)
                    while time.perf_counter() < deadline:
                        share = next(work)
                except StopIteration as stop:
                    result: Result = stop.value
                    return result
            yield share
