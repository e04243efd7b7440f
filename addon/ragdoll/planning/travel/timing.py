"""When each foot lifts and lands, in a gait that slows down, stops and sets off."""

from dataclasses import dataclass

import numpy as np

from ...fitting.stances import runs
from ...maths.easing import ease
from ...maths.pose import Pose
from ...maths.rotation import Array
from ..tracks import distances
from .gait import Gait

_WALKING = 0.42  # share of a stride that a walker's foot is in the air; a slow runner's too
_LEFT = 0.55  # share of a swing that must be left at the start, for the foot to take it
_LAST = 0.18  # leg lengths from where it will stand: a foot that lands nearer lands for good
_TAKE_UP = 0.5  # share of its first swing in which a foot takes up the clip's roll


@dataclass(frozen=True)
class Steps:
    """Tracks of one leg, with a row a frame."""

    rows: Array  # of the gait, which its foot plays
    stands: Array
    arch: Array  # 0 while it stands, and 1 in the middle of a swing
    lands: Array  # 1 as it lands, and 0 from the middle of the swing before, and soon after
    is_under_way: Array  # 0 from its last step to its first, and eased to 1 within those


def steps_of(gait: Gait, leg: int, route: Pose, stride: Array) -> Steps:
    """The steps of one leg: the clip's swings, less those while the `stride` is 0."""
    count, frames = len(stride), np.arange(len(stride))
    own = np.array([(swing.start - 1, swing.stop) for swing in runs(~gait.stands[:, leg])], float)
    own = own.reshape(-1, 2)
    usual = np.median(np.diff(own)) if len(own) else 1.0
    # A swing that the shot cuts off is taken to be as long as the others.
    own[:, 0] = np.where(own[:, 0] < 0, np.minimum(own[:, 1] - usual, -1), own[:, 0])
    own[:, 1] = np.where(own[:, 1] < count, own[:, 1], np.maximum(own[:, 0] + usual, count))
    # With shorter strides a runner's feet stay down for longer, until it walks.
    spare = np.maximum(np.diff(own)[:, 0] - _WALKING * gait.period, 0)
    slowness = np.clip(1 - np.interp(own.mean(1), frames, stride), 0, 1)
    swings = own + (spare * ease(slowness, 0, 0.7) / 2)[:, None] * [1, -1]

    usual = min(usual, _WALKING * gait.period)
    gone, is_kept = distances(route.position), np.zeros(len(swings), bool)
    for moving in runs(stride > 0):
        start = moving.start - 1 if moving.start else -count
        left = (swings[:, 1] - start) / usual
        for swing in np.flatnonzero((left > _LEFT) & ~is_kept):
            is_kept[swing], swings[swing, 0] = True, max(swings[swing, 0], start)
            # The foot comes down about where the body will be in the middle of its stance.
            middle = swings[swing, 1] + max(min(gait.period, count) - usual, 0) / 2
            to_go = gone[moving[-1]] - np.interp(middle, frames, gone)
            if moving.stop < count and to_go < _LAST * gait.length:
                break
    own, swings = own[is_kept], swings[is_kept]

    arch, lands = np.zeros(count), np.zeros(count)
    for lift, land in swings:
        is_in = (lift < frames) & (frames < land)
        arch[is_in] = np.sin(np.pi * (frames[is_in] - lift) / (land - lift))
        since = (frames - land) / (land - lift)
        lands += ease(since, -0.7, -0.1) * ease(since, 0.4, 0)
    rows = frames + (np.interp(frames, swings.ravel(), (own - swings).ravel()) if len(own) else 0)
    is_under_way = np.ones(count)
    for stance in runs(arch == 0):
        if not stride[stance].all():
            away = np.maximum(stance.start - frames, frames - stance[-1])
            is_under_way = np.minimum(is_under_way, ease(away / (_TAKE_UP * usual)))
    return Steps(rows, arch == 0, arch * is_under_way, lands * is_under_way, is_under_way)
