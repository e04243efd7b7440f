"""Builds the keyed copy of a character or a prop."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object, Scene

from ... import settings
from ...ragdoll.fitting.bones import bone_matrices
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths.rotation import Array
from ...ragdoll.report.outcome import CharacterResult
from ...ragdoll.report.steps import own_steps
from ..cast import DEPARTURE
from ..curves import write_keys
from ..evaluate.recording import Recording
from ..read.outside import among_animation
from ..read.reading import Reading
from ..timing import frame_rate, key_times
from ..typed import skeleton_of
from .armature_copy import copy_armature, copy_bendy_settings
from .copies import unlinked_copy
from .drivers import LAG
from .hands import pose_fingers
from .keys import batches, key_bones, key_object
from .motion import remove_layers
from .root import OBJECT, Root, find_root, played_rows, root_moves
from .weight import ARCS, PATH, write_weight

# Custom properties of a physics rig, for the Graph Editor and the overlay.
PENETRATION, EFFORT, HELP = "Penetration (mm)", "Effort (%)", "Help (%)"
LIMP = "_sinew_limp"  # keyed, to 1 or 0
CONTACTS, STEPS = "_sinew_contacts", "_sinew_steps"  # frame, x, y, z of each, in scene units
MARKS = CONTACTS, STEPS, PATH, ARCS
PROPERTIES = DEPARTURE, PENETRATION, EFFORT, HELP, LIMP, LAG, *MARKS
ROOT = "_sinew_root"  # on its skeleton: the bone that goes with the character, or "" for the object


@dataclass(frozen=True)
class RigInputs:
    """All that the physics rig of one character or prop is built from."""

    scene: Scene
    source: Object
    ragdoll: Ragdoll
    outcome: CharacterResult
    recording: Recording  # on the baked frames
    played: Recording  # on all the frames that get keys
    scale: float  # metres a scene unit

    @classmethod
    def of(
        cls, scene: Scene, reading: Reading, source: Object, outcome: CharacterResult
    ) -> "RigInputs":
        ragdoll = reading.ragdolls[reading.sources.index(source)]
        return cls(
            scene, source, ragdoll, outcome, reading.recording, reading.played, reading.scale
        )


def simulated_matrices(
    source: Object,
    ragdoll: Ragdoll,
    outcome: CharacterResult,
    placement: Array,
    scale: float,
    fps: float,
) -> Generator[float, None, tuple[Array, Root]]:
    """World matrices (frames, bones and then the object, 4, 4) in scene units, and the root.

    `placement` has the object's animated matrices. A prop has one bone, and nothing after it.
    """
    placement = placement * np.array([scale, scale, scale, 1])[:, None]
    animated, blend = ragdoll.skeleton.matrices, outcome.character.controls.blend
    animated = np.concatenate([animated, placement[:, None]], 1) if source.pose else animated
    matrices, count = animated.copy(), len(ragdoll.skeleton.bones)
    performance = outcome.performance
    if not source.pose:  # a free prop still plays its animated scale
        performance = replace(performance, follow=np.ones_like(performance.follow))
    for bones in batches(count, len(matrices)):
        yield 0.0
        matrices[:, :count][:, bones] = bone_matrices(
            ragdoll, outcome.motion, performance, blend, bones
        )
    pose_fingers(ragdoll, outcome, matrices[:, :count], fps)
    root = find_root(source, ragdoll, outcome, placement)
    if root.carried:
        moves = root_moves(ragdoll, outcome, animated[:, root.row])
        matrices[:, root.carried] = moves[:, None] @ animated[:, root.carried]
    matrices[..., :3, :] /= scale
    return matrices, root


def build_rig(inputs: RigInputs) -> Generator[float, None, Object]:
    """The keyed copy of the source, as yet in no scene."""
    scene, source, played, scale = inputs.scene, inputs.source, inputs.played, inputs.scale
    ragdoll, outcome = inputs.ragdoll, inputs.outcome
    times, name = key_times(scene, played.frames), f"{source.name} Physics"
    animated = inputs.recording.matrices[source]
    baked, root = yield from simulated_matrices(
        source, ragdoll, outcome, animated, scale, frame_rate(scene)
    )
    yield 0.0
    bones = baked[:, : len(ragdoll.skeleton.bones)]
    placement, matrices = among_animation(source, played, outcome.frames, baked[:, OBJECT], bones)
    if source.pose:
        rig = yield from copy_armature(scene, source, name, ragdoll.bodies.names)
        settings.of(rig).source = source
        if root.carried:
            skeleton_of(rig)[ROOT] = "" if root.row == OBJECT else ragdoll.skeleton.bones[root.row]
        placement = key_object(rig, times, placement)
        usual = animated[min(ragdoll.skeleton.usual[0], len(animated) - 1)]
        size = ragdoll.skeleton.size / scale / np.linalg.norm(usual[:3, 0])
        yield 0.0
        matrices = np.linalg.inv(placement)[:, None] @ matrices
        yield from key_bones(rig, ragdoll.skeleton.bones, times, matrices, size)
        yield 0.9
        copy_bendy_settings(source, rig, played, times)
        if len(steps := own_steps(outcome, ragdoll.motion, frame_rate(scene))):
            rig[STEPS] = (steps / [1, scale, scale, scale]).ravel().tolist()
        _write_lag(scene, rig, outcome)
    else:
        rig = unlinked_copy(source)
        rig.animation_data_clear()
        rig.constraints.clear()
        remove_layers(rig)
        settings.of(rig).source = source
        key_object(rig, times, matrices[:, 0])
    _write_measures(rig, outcome, key_times(scene, outcome.frames), scale)
    return rig


def _write_lag(scene: Scene, rig: Object, outcome: CharacterResult) -> None:
    rig[LAG], frames = 0.0, outcome.frames
    if (lag := np.arange(len(frames)) - played_rows(outcome)).any():
        times = key_times(scene, frames)
        write_keys(rig, f'["{LAG}"]', times, key_times(scene, lag), group="Report")


def _write_measures(rig: Object, outcome: CharacterResult, times: Array, scale: float) -> None:
    performance = outcome.performance
    tracks = {
        DEPARTURE: 1000 * outcome.departures.max(1),
        PENETRATION: 1000 * outcome.penetrations(),
        EFFORT: 100 * performance.effort.max(1),
        HELP: 100 * performance.help,
        LIMP: 1.0 * (performance.follow == 0),
    }
    for name, track in tracks.items():
        rig[name] = 0.0
        write_keys(rig, f'["{name}"]', times, track, group="Report")
    write_weight(rig, outcome.character.verdict, outcome.frames, scale)
    if contacts := outcome.contacts():
        rows = [(outcome.frames[contact.frame], *contact.point / scale) for contact in contacts]
        rig[CONTACTS] = np.ravel(rows).tolist()
