"""Damped Gauss-Newton steps, shortened until they lower the cost."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...maths.pose import Pose
from ...maths.rotation import Array
from .banded import Banded
from .physique import Physique
from .trial import Trial

_ROOT_KINKS = 0.3  # sizes of the root's shift that count as a radian
_BOLDEST = 0.5  # radians or sizes that anything changes in one round
_SHARES = (1.0, 0.4, 0.12)  # of a step, which are tried in turn


class Cost(NamedTuple):
    value: float
    add_to: Callable[[Banded], None]  # only called for a trial that is kept: slopes are dear


Term = Callable[[Trial], Iterable[Cost]]


def squares(errors: Array, slopes: Callable[[], Sequence[Array]]) -> Cost:
    """The sum of the squares of `errors`. The arguments are as for `Banded.add`."""
    return Cost(float((errors**2).sum()), lambda system: system.add(errors, slopes()))


def differences(order: int, weights: Array, change: Array) -> Cost:
    """The sum of the squared differences of `change` from row to row, times `weights`."""
    value = float((weights * np.diff(change, order, axis=0) ** 2).sum())
    return Cost(value, lambda system: system.add_differences(order, weights, change))


class Search(NamedTuple):
    rounds: int  # at most
    enough: float = 0.02  # share of the cost that a round must save, for another to follow
    caution: float = 0.3  # radians: a step of this size costs 1, at first
    kink: float = np.inf  # radians: this second difference of a step costs 1. Keeps steps smooth


def optimise(
    physique: Physique,
    joints: Pose,
    terms: Sequence[Term],
    search: Search,
    change: Array,
    is_fixed: Array,
) -> Generator[float, None, Array]:
    """The change (rows, freedoms) to `joints` that costs least, starting from `change`.

    It stays as it is on the rows that are fixed. Yields how much is done.
    """

    def tried(change: Array) -> tuple[float, list[Cost]]:
        trial = Trial(physique, joints, change)
        costs = [cost for term in terms for cost in term(trial)]
        return sum(cost.value for cost in costs), costs

    units = physique.per_freedom(physique.size, 1.0)
    caution = physique.per_freedom(10 * physique.size, search.caution) ** -2.0  # a shift is linear
    smoothness = (search.kink * physique.per_freedom(_ROOT_KINKS * physique.size, 1.0)) ** -2.0
    total, costs = tried(change)
    damping, still = 1.0, np.zeros(change.shape)
    for done in range(search.rounds):
        system = Banded(*change.shape)
        for cost in costs:
            cost.add_to(system)
        system.add_differences(0, damping * caution + 1e10 * is_fixed[:, None], still)
        system.add_differences(2, damping * smoothness, still)
        step = system.solve() * ~is_fixed[:, None]
        step *= _BOLDEST / max(np.abs(step / units).max(), _BOLDEST)
        for share in _SHARES:
            if (new := tried(change + share * step))[0] <= total:
                break
        else:
            damping *= 10
            continue
        change, saved = change + share * step, total - new[0]
        total, costs = new
        if share == 1 and saved < search.enough * total:
            break
        damping = max(damping / 2, 0.1) if share == 1 else damping / share
        yield (done + 1) / search.rounds
    return change
