"""Apply, from end to end."""

import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object, Scene

from .. import settings
from ..commands.setup import scene_of
from ..errors import SinewError
from ..progress import finish, portion
from ..ragdoll.report.report import Finding
from ..scene import cast
from ..scene.curves import curves_of
from ..scene.evaluate.recording import Recording
from ..scene.evaluate.users_scene import hand_edits_kept
from ..scene.read.skin import read_skin
from ..scene.timing import frame_range, key_times, metres_per_unit
from ..scene.typed import bones_of, skeleton_of
from ..scene.write.physics_rig import ROOT
from ..settings import versions
from .key_poses import footfalls, key_poses
from .light_rig import posing_rig_for
from .marks import Marks, marks_of
from .objects import playing, solve_prop, travel_tracks, with_movers_off
from .original import original_animation, result_action, result_layers
from .overriding import OUT_OF_REACH
from .placing import put_as_action, put_as_layer
from .posing_rig import Work, channels_of, restore_channels
from .solving import Goal, Options, Solution, solve

_PATIENCE = 0.01  # seconds between two steps


@dataclass(frozen=True)
class Applied:
    action: bpy.types.Action
    keys: int  # counted once for each control, property and frame
    error: Finding  # the most that the rig's skin is from the physics rig's
    unreached: tuple[Finding, ...]  # each bone that the controls cannot place, the worst first
    advice: str = ""  # on how to reach those

    def __str__(self) -> str:
        head = f'Applied as "{self.action.name}" with {self.keys} keys. {self.error.text}'
        warnings = (f"Warning: {item.text}" for item in self.unreached)
        return "\n".join([head, *warnings, self.advice]).strip()


def apply(
    armature: bpy.types.Object,
    layer: bool = False,
    tolerance: float = 0.0,
    progress: Callable[[float], None] | None = None,
    *,
    shared_frames: bool = False,
    override_constraints: bool = False,
) -> Applied:
    """Key the baked result on the controls of `armature`, or on a prop. Its own action stays.

    The result is a new action, or with `layer` an NLA track over the animation. With a `tolerance`,
    in millimetres, keys are left out as long as that moves the skin no further, but for the
    clip's key poses and where a foot lands or leaves; `shared_frames` keeps those of all controls
    on the same frames. With `override_constraints`, a bone that the controls cannot place is keyed
    itself on those frames, and its constraints are keyed off.
    """
    options = Options(tolerance, shared_frames, override_constraints)
    return finish(apply_steps(armature, layer, options), progress)


def apply_steps(armature: bpy.types.Object, layer: bool, options: Options) -> Work[Applied]:
    """`apply` in short steps, with the tolerance in millimetres.

    The rig is in use between them, so nothing may edit the scene. Closing the generator cancels
    it, and leaves the scene as it was.
    """
    tolerance = options.tolerance
    if reason := why_not(armature):
        raise SinewError(reason)
    if not 0 <= tolerance < math.inf:
        raise SinewError(f"The tolerance is {tolerance} mm. Use 0 or more")
    if options.shared_frames and not tolerance:
        raise SinewError("Shared Frames needs a tolerance, or every frame is keyed. Try 10 mm")
    versions.require_current(armature)
    rig, scene = cast.physics_rig(armature), scene_of(armature)
    assert rig
    spacing = float(key_times(scene, 1))
    keyed = [end / spacing for curve in curves_of(rig) for end in curve.range()[:]]
    baked = range(round(min(keyed)), round(max(keyed)) + 1)
    if len(baked) == 1:  # nothing moves, so every curve has a single key
        baked = frame_range(scene)
    frames = range(min(baked.start, scene.frame_start), max(baked.stop, scene.frame_end + 1))
    metres = (armature.matrix_world.median_scale if armature.pose else 1) * metres_per_unit(scene)
    options = replace(options, tolerance=tolerance / 1000 / metres)
    with _pose_kept(armature), original_animation(armature):
        yield 0.0
        if armature.pose:
            simulated = Recording(baked, [rig])
            yield from portion(simulated.record(scene, _PATIENCE), 0, 0.1)
            skin = yield from portion(read_skin(scene, armature, baked[:1]), 0.1, 0.1)
            root = skeleton_of(rig).get(ROOT)
            travel = (
                travel_tracks(scene, armature, simulated, frames, options) if root == "" else []
            )
            kept = _kept_frames(scene, armature, simulated) if tolerance else []
            with ExitStack() as undo:
                undo.enter_context(playing(scene, armature, travel, frames))
                posing = yield from portion(posing_rig_for(scene, armature, undo), 0.1, 0.1)
                marks = yield from portion(marks_of(posing, skin, baked[0]), 0.1, 0.1)
                work = solve(
                    posing, marks, Goal(simulated, frames, root or "", travel, kept), options
                )
                solution = yield from portion(work, 0.1, 1)
            if travel:
                solution = with_movers_off(armature, solution, len(frames))
        else:
            solution = solve_prop(scene, armature, rig, frames, options)
    yield 1.0
    try:
        times = key_times(scene, frames)
        if layer or _mixes_with_tracks(armature):
            action, keys = put_as_layer(armature, solution, times, key_times(scene, baked))
        else:
            action, keys = put_as_action(armature, solution, times)
        settings.of(armature).view = "ANIMATED"
        for home in armature.users_scene:  # its animation has changed, but not what a bake reads
            settings.of(home).baked_from = ""
    finally:
        scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    if not armature.pose:
        return Applied(action, keys, *_prop_findings(armature, solution.errors.max() * metres))
    limit = max(OUT_OF_REACH * marks.size * metres, 2 * tolerance / 1000)
    misses = _misses(armature, marks, solution, frames, metres)
    worst = misses[0]
    text = f"The skin is within {1000 * worst.value:.1f} mm of the simulation"
    error = Finding(text, worst.object, worst.bone, worst.frame, worst.value)
    unreached = tuple(miss for miss in misses if miss.value > limit)
    advice = f'To bring "{worst.bone}" within reach, apply again with Override Constraints'
    is_offered = unreached and not options.override_constraints
    return Applied(action, keys, error, unreached, advice if is_offered else "")


def why_not(armature: Object | None) -> str:
    """What stands in the way of Apply, or ""."""
    if armature is None or not (armature.pose or settings.of(armature).is_prop):
        return "Apply needs an armature or a prop. Select one"
    name, rig = armature.name, cast.physics_rig(armature)
    if not (rig and rig.type == armature.type and curves_of(rig)):
        return f'"{name}" has no baked result. Bake first'
    if armature.library:
        return f'"{name}" is linked and cannot take keys. Make a library override of it'
    if armature.mode == "EDIT":
        return f'"{name}" is in Edit Mode. Leave it first'
    if armature.animation_data and armature.animation_data.use_tweak_mode:
        return f'An NLA strip of "{name}" is being edited. Leave Tweak Mode first'
    if rig.pose and (added := set(bones_of(armature).keys()) - set(bones_of(rig).keys())):
        return f'The bone "{min(added)}" of "{name}" is newer than the bake. Bake again'
    return ""


def _kept_frames(scene: Scene, armature: Object, simulated: Recording) -> list[int]:
    (rig,) = simulated.poses
    return footfalls(scene, armature, simulated) + key_poses(scene, armature, rig, simulated.frames)


@contextmanager
def _pose_kept(armature: Object) -> Iterator[None]:
    with ExitStack() as undo:
        if armature.pose:
            undo.callback(restore_channels, armature, channels_of(armature))
        undo.enter_context(hand_edits_kept())
        yield


def _prop_findings(prop: Object, error: float) -> tuple[Finding, tuple[Finding, ...]]:
    text, parent = f"The skin is within {1000 * error:.1f} mm of the simulation", prop.parent
    is_early = (
        parent and cast.physics_rig(parent) and not (result_action(parent) or result_layers(parent))
    )
    warning = f'"{prop.name}" moves with its parent. If you apply that too, apply the prop again'
    return Finding(text, prop.name, value=error), (Finding(warning, prop.name),) * bool(is_early)


def _mixes_with_tracks(armature: Object) -> bool:
    """An action that adds to what is below it has no place for absolute values."""
    animation = armature.animation_data
    return bool(
        animation and (animation.action_blend_type != "REPLACE" or animation.action_influence < 1)
    )


def _misses(
    armature: Object, marks: Marks, solution: Solution, frames: range, metres: float
) -> list[Finding]:
    """Each marked bone at its worst, the worst first."""
    found = []
    for index, errors in zip(marks.bones, solution.errors.T * metres, strict=True):
        bone, frame = bones_of(armature)[int(index)].name, frames[int(np.argmax(errors))]
        gap = float(errors.max())
        text = (
            f'The controls leave "{bone}" {1000 * gap:.0f} mm off the simulation at frame {frame}'
        )
        found.append(Finding(text, armature.name, bone, frame, gap))
    return sorted(found, key=lambda miss: -miss.value)
