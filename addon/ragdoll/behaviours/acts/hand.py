"""Takes a hand from its clip to a place, and back."""

from dataclasses import dataclass

import numpy as np

from ...control.intent import Intent
from ...control.phase import LIMP
from ...control.requests import Goal, Requests
from ...control.senses import Senses
from ...maths import rotation as rot
from ...maths.easing import Follower, ease
from ...maths.limb_ik import arc
from ...maths.pose import Pose
from ...maths.rotation import Array
from ...model.anatomy import Limb
from ...model.shot import Character
from .floorwork import FRONT, muscles, tense

_WRIST = 1.2  # the most radians that a hand turns to lay its palm on something
_ACROSS = (0.05, 0.5)  # arms inward from the shoulder, between which the elbow comes forward
_FORWARD, _SHRUG = 1.1, 0.35  # radians, of the upper arm and of the collarbone
_BRISK = 120.0  # rad/s² that an arm can add
_RETURN = 8.0  # per second, at which a hand goes back to its clip
# The hand's path bulges forward to clear the body, or backward if its goal is over `_CLEAR` arms
# ahead, as the elbow then bends first. `_BULGE` is the most, as a share of the path's length.
_CLEAR, _BULGE = 0.6, 0.3


@dataclass(frozen=True)
class Hand:
    """A hand that has left its clip. Vectors are on the body that carries the arm."""

    share: Follower  # of the way from the clip's hand to `wrist`
    wrist: Array
    turn: Array  # of the hand, from how it would hang on the forearm


def lay_hand(
    last: Hand | None,
    arm: Limb,
    aim: tuple[Array, Array] | None,
    amount: float,
    rate: float,
    senses: Senses,
    intent: Intent,
    ask: Requests,
) -> Hand | None:
    """Bring the palm to `aim`, a place and a direction in the world; if None, back to the clip."""
    character, base = senses.character, senses.pose[arm.trunk[-1]]
    times = intent.shares / senses.surroundings.shot.fps
    hanging = senses.pose.rotation[arm.segments[-1]]
    if arm.end is not None:
        hanging = rot.multiply(hanging, character.bodies.rests[arm.end])
    if aim:
        wrist, turn = _wrist(character, arm, hanging, senses.pose.rotation[arm.foot], *aim)
        wrist, turn = base.inverse().apply(wrist), rot.between(hanging, turn)
        last = last or Hand(Follower.at_rest(1), wrist, turn)
        # Part of the way, so that a new aim is no jump.
        part = np.array(1 - np.exp(-2 * rate * times[-1]))
        wrist, turn = last.wrist + (wrist - last.wrist) * part, rot.mix(last.turn, turn, part)
    elif last is None or last.share.is_within(1e-3, _RETURN):
        return None
    else:
        wrist, turn, amount, rate = last.wrist, last.turn, 0.0, _RETURN
    shares, share = last.share.toward(amount, rate, times)
    target, is_down = intent.target, intent.phase in LIMP
    own = arm.base_of(target).inverse().apply(arm.end_of(target).position)
    if is_down:
        own = base.inverse().apply(arm.end_in(senses.pose).position)
    way = last.wrist + (wrist - last.wrist) * intent.shares[:, None] - own
    front = rot.rotate(rot.inverse(character.bodies.anatomy.rest.rotation[arm.trunk[-1]]), FRONT)
    ahead = (wrist - target.position[0, arm.hip]) @ front / arm.length
    bow = np.clip(_CLEAR - ahead, -_BULGE, _BULGE) * rot.length(way)[..., None]
    bulge = 4 * shares * (1 - shares) * bow * front
    ask.goals += (Goal(arm, own + shares * way + bulge, base=Pose.identity()),)
    _swing_forward(arm, wrist - target.position[0, arm.hip], shares, senses, ask)
    if arm.end is not None:
        turns = rot.to_vector(rot.between(target.rotation[:, arm.end], turn)) * shares
        ask.turn([arm.end], (turns @ senses.axes[arm.end].T)[:, None])
    is_own = np.isin(np.arange(len(character.bodies)), arm.bodies) * float(share.value[0])
    if is_down:
        tense(ask, muscles(character) * is_own)
    ask.vigour = _BRISK * is_own + (0 if ask.vigour is None else ask.vigour)
    return Hand(share, wrist, turn)


def _swing_forward(arm: Limb, span: Array, shares: Array, senses: Senses, ask: Requests) -> None:
    """To reach across the body, the shoulder and the elbow have to get in front of it."""
    anatomy, base = senses.character.bodies.anatomy, arm.trunk[-1]
    aside = rot.rotate(anatomy.rest.rotation[base], span)[1] * arm.side / arm.length
    across = shares[:, None] * ease(-float(aside), *_ACROSS)
    _, left, top = rot.to_matrix(anatomy.turn(senses.pose, anatomy.chest)).T
    ask.turn([arm.hip], -_FORWARD * across * left)
    if base in arm.bodies:  # a collarbone
        ask.turn([base], -_SHRUG * arm.side * across * top)


def palm_of(character: Character, arm: Limb) -> tuple[Array, Array]:
    """The middle of the palm and its normal, in the hand's axes. At rest it faces down or in."""
    rest = character.bodies.anatomy.rest
    along = arm.end_in(rest).position - rest.position[arm.segments[-1]]
    inward = rot.unit(arm.side * rot.cross(along, FRONT))
    inward = rot.rotate(rot.inverse(rest.rotation[arm.foot]), inward)
    middle = arm.tip if arm.end is None else arm.sole.mean(0)
    return middle + inward * np.ptp(arm.sole @ inward) / 4, inward


def _wrist(
    character: Character, arm: Limb, hanging: Array, real: Array, place: Array, way: Array
) -> tuple[Array, Array]:
    """The wrist's place and the hand's rotation that put the palm at `place`, facing `way`."""
    palm, inward = palm_of(character, arm)
    if arm.end is None:
        return place, hanging
    turn = rot.at_most(rot.to_vector(arc(rot.rotate(hanging, inward), way)), _WRIST)
    # A hand that points away from the surface must not draw the wrist into it.
    offset = rot.rotate(real, palm)
    offset = rot.unit(offset - way * min(offset @ way - palm @ inward, 0)) * rot.length(palm)
    return place - offset, rot.multiply(rot.from_vector(turn), hanging)
