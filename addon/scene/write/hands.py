"""Hands: fingers close on what they hold, lie flat on what bears weight, and relax when limp."""

from functools import reduce

import numpy as np

from ...ragdoll.fitting.fingers import Finger, fingers_of
from ...ragdoll.fitting.ragdoll import Ragdoll
from ...ragdoll.maths import rotation as rot
from ...ragdoll.maths.easing import ease, slewed
from ...ragdoll.maths.memory import recall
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
_TURNS = [(bend, aside, 0) for bend in range(-110, 91, 2) for aside in range(-30, 31, 10)]
_TRIED = np.radians(sorted(_TURNS, key=lambda turn: abs(turn[0]) + 2 * abs(turn[1])))
_TRIED_MATRICES = rot.to_matrix(rot.from_vector(_TRIED)).reshape(-1, 9).T
_AT_ONCE = 300  # frames


def pose_fingers(ragdoll: Ragdoll, outcome: CharacterResult, matrices: Array, fps: float) -> None:
    """Pose the fingers in `matrices` (frames, bones, 4, 4), where they are animated or frozen."""
    character, tree, soon = outcome.character, ragdoll.tree, round(_QUICK * fps)

    def eased(flags: Array) -> Array:
        return np.asarray(ease(slewed(flags, 1 / (_QUICK * fps), 1 / (_QUICK * fps))))

    limp = _limpness(outcome.performance.follow, fps)
    for place, arm in tree.jointed(tree.layout.arms):
        body = int(tree.owners[arm.palm])
        amount = eased(character.reflexes.hands > 0) * character.controls.blend[:, body]
        girths = grips(character, outcome.performance, body, soon // 2)
        holding = eased(~np.isnan(girths))
        is_away = outcome.departures[:, body] > _AWAY * character.size
        touches = [c for c in outcome.contacts() if c.body == body and is_away[c.frame]]
        if not (amount.any() and (touches or holding.any() or limp.any())):
            continue
        if not (fingers := recall(fingers_of, ragdoll.skeleton, tree, arm, -1 if place % 2 else 1)):
            continue
        inward, presses = fingers[0].on_palm(matrices, fingers[0].inward), np.zeros(len(limp), bool)
        presses[[c.frame for c in touches if -c.normal @ inward[c.frame] > _FACING]] = True
        pressing = ease(slewed(presses, 1 / (_QUICK * fps), 1 / (_SLOW * fps)))
        shares = np.stack(
            [holding, (1 - holding) * pressing, (1 - holding) * (1 - pressing) * limp]
        )
        share, girths = amount * shares.sum(0), _bridged(girths)
        posed = np.flatnonzero(share > 0)
        for rows in (posed[start : start + _AT_ONCE] for start in range(0, len(posed), _AT_ONCE)):
            own, parts = matrices[rows], (shares[:, rows] / shares[:, rows].sum(0))[..., None]
            places, planes = _planes(outcome, body, rows, soon)
            is_open = holding[rows[places]] < 1
            for finger in fingers:
                before = finger.ends(own)
                finger.curl(own, _bends(finger, parts, girths[rows]), share[rows])
                _clear(finger, own, before, places[is_open], planes[is_open])
            matrices[rows] = own


def _bends(finger: Finger, parts: Array, girths: Array) -> Array:
    """(frames, bones): the angles for a hand that holds, presses and is limp by three `parts`."""
    fist, relaxed, flat = (_THUMB if finger.is_thumb else _FINGER)[:, : len(finger.bones)]
    # Round something of that radius, each joint turns by the arc that its bone spans.
    lengths = rot.length(np.diff(finger.joints, axis=0))
    closed = np.clip(lengths / (girths[:, None] + finger.radius + 1e-9), relaxed / 2, fist)
    return np.asarray(parts[0] * closed + parts[1] * flat + parts[2] * relaxed)


def _limpness(follow: Array, fps: float) -> Array:
    """How slack the hands are. That grows while the body is limp, and fades as it recovers."""
    limp = np.zeros(len(follow))
    for row in np.flatnonzero(follow < 1).tolist():
        before = limp[row - 1] if row else 1.0
        limp[row] = (
            before * (1 - follow[row]) if follow[row] else min(before + 1 / (_SLOW * fps), 1)
        )
    return np.asarray(ease(slewed(limp, np.inf, 1 / (_SLOW * fps))))


def _bridged(girths: Array) -> Array:
    """`girths` with their gaps filled in, for a hand that is opening."""
    known = np.flatnonzero(~np.isnan(girths))
    return (
        np.interp(np.arange(len(girths)), known, girths[known])
        if len(known)
        else np.ones(len(girths))
    )


def _planes(outcome: CharacterResult, body: int, rows: Array, ahead: int) -> tuple[Array, Array]:
    """The surfaces near a hand: the place of each in `rows`, and (planes, 4) normals and offsets.

    They are those that the character touches about then, or that it last touched.
    """
    solid = [contact for contact in outcome.contacts() if contact.is_ground or contact.body == body]
    solid.sort(key=lambda contact: contact.frame)
    frames = np.array([contact.frame for contact in solid], int)
    points, normals = np.reshape([(c.point, c.normal) for c in solid], (-1, 2, 3)).swapaxes(0, 1)
    lasts = np.append(0, frames)[np.searchsorted(frames, rows, "right")]
    starts, stops = np.searchsorted(frames, [lasts - 1, rows + ahead + 1])
    places, steps = np.nonzero(np.arange((stops - starts).max()) < (stops - starts)[:, None])
    found = starts[places] + steps
    ways = outcome.motion.position[rows[places], body] - points[found]
    is_near = rot.length(ways) < _NEAR * outcome.character.size
    is_near &= rot.dot(ways, normals[found]) > 0
    places, found, offsets = places[is_near], found[is_near], rot.dot(points, normals)
    # Most are the same floor. Of those that face one way, only the foremost counts.
    sides = np.unique(np.round(normals, 6) + 0.0, axis=0, return_inverse=True)[1].ravel()
    order = np.argsort(-offsets[found])
    kept = order[np.unique((places * len(solid) + sides[found])[order], return_index=True)[1]]
    return places[kept], np.column_stack([normals, offsets])[found[kept]]


def _clear(finger: Finger, matrices: Array, before: Array, places: Array, planes: Array) -> None:
    """Give the knuckle the least turn that keeps the finger as clear of `planes` as `before`."""
    knuckles, normals = matrices[places, finger.bones[0], None, :3, 3], planes[:, :3, None]
    arms = finger.ends(matrices)[places] - knuckles
    least = np.minimum((before[places] @ normals).min(1), finger.radius + planes[:, 3:])
    least -= (knuckles @ normals)[:, 0]
    is_stuck = np.isin(places, places[(arms @ normals < least[:, None]).any((1, 2))])
    rows, firsts = np.unique(places[is_stuck], return_index=True)
    hinge, inward = (finger.on_palm(matrices, way) for way in (finger.hinge, finger.inward))
    axes = np.stack([hinge, inward, rot.cross(hinge, inward)], 1)  # those of the `_TRIED` turns
    ends, ups = (axes[places][is_stuck] @ each[is_stuck] for each in (arms.swapaxes(1, 2), normals))
    pairs = (ups[:, :, None] * ends[:, None]).reshape(-1, 9, len(finger.bones))
    heights = reduce(np.minimum, (pair @ _TRIED_MATRICES for pair in np.moveaxis(pairs, 2, 0)))
    gaps = np.minimum.reduceat(np.minimum(heights - least[is_stuck], 0), firsts)
    turns = np.zeros((len(matrices), 3))
    turns[rows] = (_TRIED[gaps.argmax(1), None] @ axes[rows])[:, 0]
    finger.turn(matrices, rot.from_vector(turns))
