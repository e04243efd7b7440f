"""Hands: fingers close on what they hold, lie flat on what bears weight, and relax when limp."""

import numpy as np

from ...ragdoll.fitting.fingers import Finger, fingers_of, palm_of
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.easing import ease, slewed
from ...ragdoll.maths.rotation import Array
from ...ragdoll.report.holding import grips
from ...ragdoll.report.outcome import CharacterResult

# The bends of three joints: in a fist, relaxed, and bearing weight.
_FINGER = np.radians([(65, 85, 45), (22, 32, 18), (15, 0, 0)])
_THUMB = np.radians([(45, 35, 35), (35, 18, 12), (15, 0, 0)])
_QUICK, _SLOW = 0.15, 0.4  # seconds in which a hand closes or opens, and in which it goes slack
_AWAY = 0.01  # sizes from its animation, within which a hand that touches something is as animated
_FACING = 0.3  # the least cosine between a palm and the way into what it presses on
_NEAR = 0.5  # sizes: what the character touches so near to a hand is in the way of its fingers
# Turns of a knuckle that may clear a surface, the least first: about its hinge, and sideways.
_TURNS = [(bend, aside) for bend in range(-110, 91, 2) for aside in range(-30, 31, 10)]
_TRIED = np.radians(sorted(_TURNS, key=lambda turn: abs(turn[0]) + 2 * abs(turn[1])))


def pose_fingers(ragdoll: Ragdoll, outcome: CharacterResult, matrices: Array, fps: float) -> None:
    """Change `matrices` (frames, bones, 4, 4), which have the fingers as animated or as frozen."""
    character, tree, soon = outcome.character, ragdoll.tree, round(_QUICK * fps)

    def eased(flags: Array) -> Array:
        return np.asarray(ease(slewed(flags, 1 / (_QUICK * fps), 1 / (_QUICK * fps))))

    limp = _limpness(outcome.performance.follow, fps)
    for place, arm in tree.jointed(tree.layout.arms):
        body = int(tree.owners[palm_of(arm)])
        amount = eased(character.reflexes.hands > 0) * character.controls.blend[:, body]
        girths = grips(character, outcome.performance, body, soon // 2)
        holding, is_away = (
            eased(~np.isnan(girths)),
            outcome.departures[:, body] > _AWAY * character.size,
        )
        touches = [c for c in outcome.contacts() if c.body == body and is_away[c.frame]]
        if not (amount.any() and (touches or holding.any() or limp.any())):
            continue
        if not (fingers := fingers_of(ragdoll.skeleton, tree, arm, -1 if place % 2 else 1)):
            continue
        inward, presses = fingers[0].on_palm(matrices, fingers[0].inward), np.zeros(len(limp), bool)
        presses[[c.frame for c in touches if -c.normal @ inward[c.frame] > _FACING]] = True
        pressing = eased(presses)
        shares = np.stack(
            [holding, (1 - holding) * pressing, (1 - holding) * (1 - pressing) * limp]
        )
        share = amount * shares.sum(0)
        rows = np.flatnonzero(share > 0)
        own, planes = matrices[rows], _planes(outcome, body, rows, soon)
        planes = {at: each for at, each in planes.items() if holding[rows[at]] < 1}
        for finger in fingers:
            fist, relaxed, flat = (_THUMB if finger.is_thumb else _FINGER)[:, : len(finger.bones)]
            # Round something of that radius, each joint turns by the arc that its bone spans.
            lengths = rot.length(np.diff(finger.joints, axis=0))
            around = lengths / (_bridged(girths)[:, None] + finger.radius + 1e-9)
            closed = np.clip(around[rows], relaxed / 2, fist)
            parts = (shares[:, rows] / shares[:, rows].sum(0))[..., None]
            before = finger.ends(own)
            finger.curl(own, parts[0] * closed + parts[1] * flat + parts[2] * relaxed, share[rows])
            finger.turn(own, _clearing(finger, own, before, planes))
        matrices[rows] = own


def _limpness(follow: Array, fps: float) -> Array:
    """It grows while nothing follows the animation, and fades as the rest of the body returns."""
    limp = np.zeros(len(follow))
    for row in np.flatnonzero(follow < 1).tolist():
        before = limp[row - 1] if row else 1.0
        limp[row] = (
            before * (1 - follow[row]) if follow[row] else min(before + 1 / (_SLOW * fps), 1)
        )
    return np.asarray(ease(limp))


def _bridged(girths: Array) -> Array:
    """With a value on every frame, for a hand that is opening."""
    known = np.flatnonzero(~np.isnan(girths))
    return (
        np.interp(np.arange(len(girths)), known, girths[known])
        if len(known)
        else np.ones(len(girths))
    )


def _planes(outcome: CharacterResult, body: int, rows: Array, ahead: int) -> dict[int, Array]:
    """By the place in `rows`, (planes, 4): normals and offsets of the surfaces near a hand.

    They are those that the character touches about then, or that it last touched.
    """
    solid = [contact for contact in outcome.contacts() if contact.is_ground or contact.body == body]
    solid.sort(key=lambda contact: contact.frame)
    frames, planes = np.array([contact.frame for contact in solid]), {}
    surfaces = np.reshape([(contact.point, contact.normal) for contact in solid], (-1, 2, 3))
    for place, row in enumerate(rows.tolist()):
        last = frames[: np.searchsorted(frames, row, "right")][-1:].sum()
        start, stop = np.searchsorted(frames, [last - 1, row + ahead + 1])
        points, normals = surfaces[start:stop].swapaxes(0, 1)
        ways = outcome.motion.position[row, body] - points
        is_near = rot.length(ways) < _NEAR * outcome.character.size
        if (is_near := is_near & (rot.dot(ways, normals) > 0)).any():
            planes[place] = np.column_stack([normals, rot.dot(points, normals)])[is_near]
    return planes


def _clearing(finger: Finger, matrices: Array, before: Array, planes: dict[int, Array]) -> Array:
    """(frames, 4): the least turn of the knuckle that keeps it as clear of `planes` as `before`."""
    turns, ends = np.tile(rot.IDENTITY, (len(matrices), 1)), finger.ends(matrices)
    axes = np.stack([finger.on_palm(matrices, way) for way in (finger.hinge, finger.inward)], 1)
    for row, own in planes.items():
        normals, offsets, knuckle = own[:, :3].T, own[:, 3], matrices[row, finger.bones[0], :3, 3]
        least = np.minimum((before[row] @ normals - offsets).min(0), finger.radius) + offsets
        if (ends[row] @ normals >= least).all():
            continue
        tried = rot.from_vector(_TRIED @ axes[row])
        points = knuckle + (ends[row] - knuckle) @ rot.to_matrix(tried).swapaxes(1, 2)
        turns[row] = tried[np.minimum((points @ normals - least).min((1, 2)), 0).argmax()]
    return turns
