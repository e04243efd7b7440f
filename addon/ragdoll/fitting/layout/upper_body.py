"""Which pairs are arms, and which bones lead to the head."""

import numpy as np

from ...maths import rotation as rot
from ...maths.rotation import Array
from .pairs import Pair
from .segments import RestPose

_DOUBT = 0.2  # times the odds of a biped's arm that is a strand, a sheet or far from its spine


def find_arms(
    rest: RestPose, pairs: list[Pair], legs: list[Pair], marked: list[Pair], axes: Array
) -> list[Pair]:
    """The unmarked arms, the likeliest first. Capes, wings and pigtails are less likely."""

    def odds(pair: Pair) -> float:
        run, girdle, way = pair.one, pair.girdle[-1], axes @ pair.ways[0]
        hand = 3 if any(map(rest.has_fingers, run.line[run.cuts[1] :])) else 1.4 - (run.end is None)
        found = rest.shares[list(run.bones)].sum() * hand * (1 + 2 * abs(way[1]))
        neck = _way_to_the_head(rest, girdle, pairs + marked, axes)[:1]
        if rest.carried[neck].sum() < 0.35 * rest.shares[girdle]:  # it may be on the head
            found *= 0.1 * (len(legs) < 2 and way[2] < 0.5)
        skin = rest.skin_of(run.bones)
        thin, wide, _ = np.linalg.eigvalsh(np.cov(skin.T)) if len(skin) > 3 else np.ones(3)
        is_far = rot.length(rest.heads[run.bones[0]] - rest.heads[girdle]) > 0.75 * pair.length
        doubts = np.sum([rest.is_strand(run), thin < 0.08 * wide, is_far])
        return float(found * (_DOUBT * (len(legs) < 2)) ** doubts)

    free = {pair: odds(pair) for pair in pairs if all(map(pair.is_apart_from, legs))}
    arms, best = list(marked), np.inf if marked else max(free.values(), default=0)
    for pair in sorted(free, key=lambda pair: -free[pair]):
        hangs = pair.ways[0] @ axes[2] < -0.9
        is_plain = pair.one.end is not None and not rest.is_strand(pair.one)
        is_skirt = hangs and not is_plain and any(pair.is_around(own, 0.3) for own in legs)
        is_another = is_plain and not hangs and free[pair] > best / 2
        if is_another or (free[pair] and not arms and not is_skirt):
            arms.append(pair)
    return arms[len(marked) :]


def find_neck(
    rest: RestPose, trunk: tuple[int, ...], pairs: list[Pair], axes: Array
) -> tuple[int, ...]:
    """The neck, up to the first large bone that bulges or has a face, or the last large one."""
    way = _way_to_the_head(rest, trunk[-1], pairs, axes)
    own = -np.diff(rest.carried[way], append=0)  # with its ears and hair
    large = np.flatnonzero(own >= 0.5 * own.max(initial=0))
    bulges = own > 2 * np.append(rest.shares[list(trunk)].sum(), own[:-1])[: len(own)]
    heads = [at for at in large if bulges[at] or len(rest.children[way[at]]) > 2]
    return tuple(way[: 1 + min(heads, default=large.max(initial=-1))])


def _way_to_the_head(rest: RestPose, start: int, pairs: list[Pair], axes: Array) -> list[int]:
    """The bones after `start`, following the most skin up and ahead and the least to one side."""
    way, limbs = [start], {run.line[len(p.girdle)] for p in pairs for run in (p.one, p.other)}
    while onward := [child for child in rest.children[way[-1]] if child not in limbs]:
        ahead, aside, up = axes @ (rest.centres - rest.heads[way[-1]]).T
        own = rest.shares * np.maximum(ahead + up - np.abs(aside), 0)
        leads = [own[rest.below(child)].sum() for child in onward]
        if not any(leads):
            break
        way.append(onward[np.argmax(leads)])
    return way[1:]
