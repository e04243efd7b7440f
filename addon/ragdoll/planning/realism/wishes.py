"""What the animator asks of Realism, and what the character holds and carries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...maths import rotation as rot
from ...maths.easing import ease
from ...maths.rotation import Array
from ...model.shot import Character, Mode

_LIFTED = (0.005, 0.04)  # sizes that a hand has moved a load, over which it takes on its weight


@dataclass(frozen=True)
class Wishes:
    """The settings of Realism and the character's loads, as tracks."""

    amount: Array  # (frames,) from 0 to 1
    keeps_height: Array  # (frames,): of a flight, rather than its timing
    keeps_pose: Array  # (frames,)
    exact: Array  # (frames, bodies): whether it stays just as animated, in the world
    contact: Array  # (frames, bodies): 1 where it touches, -1 where it does not, 0 to find out
    grips: Array  # (frames, bodies): whether it holds on to something that can bear it
    loads: Array  # (frames, bodies): the mass that it carries, as a share of the character's
    load_spots: Array  # (frames, bodies, 3): on it
    poses: Array  # (frames,): whether it is a key pose of stepped keys

    def at(self, frames: Array) -> "Wishes":
        return Wishes(*(track[frames] for track in vars(self).values()))


def with_what_it_holds(wishes: Wishes, character: Character, cast: Sequence[Character]) -> Wishes:
    """`wishes` with each held prop as a load, and anything else held as a grip that stays put."""
    props = {other.name: other for other in cast if other.prop}
    frames, motion = np.arange(len(character.motion)), character.motion
    grips, exact = character.controls.mode == Mode.PINNED, wishes.exact.copy()
    loads, moments = np.zeros(grips.shape), np.zeros((*grips.shape, 3))

    def carry(prop: Character, body: int, shares: Array, spots: Array) -> None:
        shares = shares + 1e-9  # its spot must not jump as it is let go
        loads[:, body] += shares * prop.mass / character.mass
        moments[:, body] += (shares * prop.mass / character.mass)[:, None] * spots

    spells = [
        (h, (frames >= h.frame + h.lead) & (frames < h.frame + h.frames)) for h in character.holds
    ]
    for hold, is_on in spells:
        if not (prop := props.get(hold.other)) or hold.is_anchored:
            grips[:, hold.body] |= is_on
            continue
        first, hand = int(is_on.argmax()), motion[:, hold.body]
        moved = rot.length(hand.position - hand.position[first]) / character.size
        lifted = ease(np.maximum.accumulate(moved * is_on), *_LIFTED) if first else 1.0
        # Where it is picked up and put down, the hand is where the animator has it.
        is_put_down = (frames == hold.frame + hold.frames - 1) & (frames < frames[-1])
        exact[:, hold.body] |= is_on & ((lifted < 1) | is_put_down)
        hands = np.maximum(sum(own for other, own in spells if other.other == hold.other), 1)
        spot = hand[first].inverse().apply(prop.centre(prop.motion[first]))
        carry(prop, hold.body, is_on * lifted / hands, spot)
    for prop in (props[name] for name in character.wears if name in props):
        spots = motion.inverse().apply(prop.centre(prop.motion)[:, None])
        body = int(np.median(rot.length(spots - character.bodies.centres), 0).argmin())
        carry(prop, body, 1.0 * (prop.directions.strength > 0), spots[:, body])
    spots = moments / np.maximum(loads, 1e-30)[..., None]
    loads[loads < 1e-6] = 0
    return replace(wishes, exact=exact | grips, grips=grips, loads=loads, load_spots=spots)
