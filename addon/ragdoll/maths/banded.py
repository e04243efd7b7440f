"""Linear least squares over a track, in which each error depends on three rows at most."""

import numpy as np

from .rotation import Array


class Banded:
    """Collects errors, and finds the step (rows, columns) after which their squares are least."""

    def __init__(self, rows: int, columns: int) -> None:
        # The normal equations: each row's block with itself and with the next two rows.
        self._own, self._next = np.zeros((2, rows, columns, columns))
        self._second, self._slope = np.zeros((2, rows, columns))  # the first of them is diagonal

    def add(self, slopes: Array, errors: Array, rows: slice = slice(None)) -> None:
        """`errors` (rows, errors), which a step changes by `slopes` (rows, errors, columns)."""
        self._own[rows] += slopes.swapaxes(1, 2).copy() @ slopes
        self._slope[rows] += (errors[:, None] @ slopes)[:, 0]

    def add_across(self, first: Array, second: Array, errors: Array) -> None:
        """Errors between each row and the next, with their slopes on both."""
        self.add(first, errors, slice(None, -1))
        self.add(second, errors, slice(1, None))
        self._next[:-1] += first.swapaxes(1, 2).copy() @ second

    def add_differences(self, order: int, weights: Array, track: Array) -> None:
        """The differences of `track` plus the step, of `order` 0 to 2, with squared `weights`."""
        errors = np.diff(track, order, axis=0)
        factors = np.diff(np.eye(order + 1), order, axis=0)[0]
        bands = np.einsum("rcc->rc", self._own), np.einsum("rcc->rc", self._next), self._second
        for start, factor in enumerate(factors):
            rows = slice(start, start + len(errors))
            self._slope[rows] += factor * weights * errors
            for band, other in zip(bands, factors[start:], strict=False):
                band[rows] += factor * other * weights

    def solve(self) -> Array:
        """By block elimination, which uses the system up."""
        own, onward, second, slope = self._own, self._next, self._second, self._slope
        count, factors = len(own), []
        for row in range(count):
            inverse = np.linalg.inv(own[row])
            near, far, step = inverse @ onward[row], inverse * second[row], inverse @ slope[row]
            factors.append((near, far, step))
            if row + 1 < count:
                own[row + 1] -= onward[row].T @ near
                onward[row + 1] -= near.T * second[row]
                slope[row + 1] -= step @ onward[row]
            if row + 2 < count:
                own[row + 2] -= second[row][:, None] * far
                slope[row + 2] -= second[row] * step
        steps = np.zeros((count + 2, slope.shape[1]))
        for row, (near, far, step) in reversed(list(enumerate(factors))):
            steps[row] = -step - near @ steps[row + 1] - far @ steps[row + 2]
        return steps[:count]
