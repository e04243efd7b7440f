"""Keeps the root with the character: the armature's object, or a bone above its hips.

A root that walks on while the body lies leaves the hips to be keyed further and further back.
"""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.easing import ease
from ...ragdoll.maths.pose import Pose, compose, decompose
from ...ragdoll.maths.rotation import LEVEL, UP, Array
from ...ragdoll.report.outcome import CharacterResult
from ..read.wiring import Wiring
from ..typed import bones_of

OBJECT = -1  # the row of the object, which comes after its bones
_TRAVEL = 0.3  # sizes that the hips must go for their root to count as going along
_NEAR, _FAR = 0.1, 0.35  # sizes: a root stays as animated within the one, and lets go by the other
_SLIGHT_TURN, _CLEAR_TURN = np.radians([15, 45])  # the same for the root's heading
_SLACK = 0.03  # sizes by which it may be higher or lower than the body's lowest point


@dataclass(frozen=True)
class Root:
    row: int  # of the bone, or `OBJECT`
    carried: list[int]  # the rows that move with it: itself, and the bones that no body carries


def find_root(source: Object, ragdoll: Ragdoll, outcome: CharacterResult, placement: Array) -> Root:
    """The topmost bone or object that travels with the hips. Without one, the root carries nothing.

    `placement` is the object's, (frames, 4, 4) in metres.
    """
    way = rot.length(np.ptp(outcome.character.motion.position[:, 0] * LEVEL, axis=0))
    if not source.pose or way < _TRAVEL * ragdoll.skeleton.size:
        return Root(OBJECT, [])
    rows = [OBJECT, *_masters(source, ragdoll)]
    paths = {r: placement if r == OBJECT else ragdoll.skeleton.matrices[:, r] for r in rows}

    def strays(row: int, hips: Array | float) -> float:
        return float(rot.length(np.ptp((paths[row][:, :3, 3] - hips) * LEVEL, axis=0)))

    under = [row for row in rows if strays(row, ragdoll.motion.position[:, 0]) < way / 2]
    # Where a clip made on the spot is sent on its way, a root bone suits better than the object.
    chosen = [row for row in under if strays(row, 0) > way / 2] or under[1:] or under
    return Root(chosen[0], rows[rows.index(chosen[0]) :]) if chosen else Root(OBJECT, [])


def root_moves(ragdoll: Ragdoll, outcome: CharacterResult, root: Array) -> Array:
    """(frames, 4, 4): from where `root` is animated to where it goes with the result, in metres."""
    character, size, played = outcome.character, ragdoll.skeleton.size, played_rows(outcome)
    follow = 1 - (1 - outcome.performance.follow) * character.controls.blend[:, 0]
    (animated, scale), clip, shown = decompose(root), ragdoll.motion[played], outcome.motion
    # Where the root is as seen from the hips, which stays as it is while the character is limp.
    offsets = _held(animated.position[played] - clip.position[:, 0] * LEVEL, follow)
    facing = rot.unit(_held(rot.without_flips(animated.rotation)[played], follow))
    turn = rot.from_vector(_headings(clip[:, 0], shown[:, 0], follow)[:, None] * UP)
    goal = shown.position[:, 0] * LEVEL + rot.rotate(turn, offsets)
    # It keeps its height, unless the body has left that: on stairs, or over an edge.
    lowest = character.heights(shown)[..., 0].min(1)
    gap = _held(character.heights(clip)[..., 0].min(1), follow) - offsets[:, 2]
    low, high = lowest - np.maximum(gap, 0), lowest - np.minimum(gap, 0)
    goal[:, 2] = np.clip(goal[:, 2], low - _SLACK * size, high + _SLACK * size)
    share = ease(rot.length(goal - animated.position) / size, _NEAR, _FAR)
    moved = animated.mix(Pose(goal, rot.multiply(turn, facing)), share)
    moves = compose(moved, scale) @ np.linalg.inv(compose(animated, scale))
    return np.asarray(np.where((share > 0)[:, None, None], moves, np.eye(4)))


def played_rows(outcome: CharacterResult) -> Array:
    """(frames,): how far the character has got in its clip."""
    late = outcome.performance.lag * outcome.character.controls.blend[:, 0]
    return np.asarray(np.clip(np.round(np.arange(len(late)) - late), 0, len(late) - 1), int)


def _masters(source: Object, ragdoll: Ragdoll) -> list[int]:
    """The bones without a body above the hips, the topmost first."""
    bones, hips = bones_of(source), int(ragdoll.tree.bones[0])
    rows = np.flatnonzero(ragdoll.tree.owners < 0).tolist()
    if not rows and bones[hips].constraints:  # a control rig may tie its hips by these alone
        tops = (row for row in Wiring(source, poses_only=True).upstream([hips]) if row != hips)
        rows = [row for row in tops if not (bones[row].parent or bones[row].constraints)]
        rows = [row for row in rows if row not in ragdoll.tree.bones]
    return sorted(rows, key=lambda row: (len(bones[row].parent_recursive), row))


def _held(track: Array, follow: Array) -> Array:
    held = track.copy()
    for row in np.flatnonzero(follow[1:] < 1) + 1:
        held[row] = held[row - 1] + follow[row] * (track[row] - held[row - 1])
    return held


def _headings(clip: Pose, shown: Pose, follow: Array) -> Array:
    """(frames,): how far the hips have clearly turned from the clip's, about the vertical."""
    turns = rot.multiply(shown.rotation, rot.inverse(clip.rotation))
    angles = _held(np.unwrap(2 * np.arctan2(turns[:, 3], turns[:, 0])), follow)
    angles = (angles + np.pi) % (2 * np.pi) - np.pi
    return np.asarray(angles * ease(np.abs(angles), _SLIGHT_TURN, _CLEAR_TURN))
