"""Damped Gauss-Newton steps, shortened until they lower the cost."""

from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...maths.rotation import Array
from .banded import Banded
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
    trial: Trial, terms: Sequence[Term], search: Search, is_fixed: Array
) -> Generator[float, None, Trial]:
    """Searches from `trial` for the trial that costs least.

    It stays as it is on the rows that are fixed. Yields how much is done.
    """

    def costed(trial: Trial) -> tuple[float, list[Cost]]:
        costs = [cost for term in terms for cost in term(trial)]
        return sum(cost.value for cost in costs), costs

    physique = trial.physique
    units = physique.per_freedom(physique.size, 1.0)
    caution = physique.per_freedom(10 * physique.size, search.caution) ** -2.0  # a shift is linear
    smoothness = (search.kink * physique.per_freedom(_ROOT_KINKS * physique.size, 1.0)) ** -2.0
    total, costs = costed(trial)
    damping, still = 1.0, np.zeros(trial.change.shape)
    for done in range(search.rounds):
        system = Banded(*still.shape)
        for cost in costs:
            cost.add_to(system)
        system.add_differences(0, damping * caution + 1e10 * is_fixed[:, None], still)
        system.add_differences(2, damping * smoothness, still)
        step = system.solve() * ~is_fixed[:, None]
        step *= _BOLDEST / max(np.abs(step / units).max(), _BOLDEST)
        for share in _SHARES:
            tried = Trial(physique, trial.start, trial.change + share * step)
            if (new := costed(tried))[0] <= total:
                break
        else:
            damping *= 10
            continue
        trial, saved = tried, total - new[0]
        total, costs = new
        if share == 1 and saved < search.enough * total:
            break
        damping = max(damping / 2, 0.1) if share == 1 else damping / share
        yield (done + 1) / search.rounds
    return trial
