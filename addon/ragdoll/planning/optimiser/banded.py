"""Linear least squares over a track, in which each error depends on three rows at most."""

from collections.abc import Sequence

import numpy as np

from ...maths.rotation import Array

_DIFFERENCES = ((1,), (-1, 1), (1, -2, 1))


class Banded:
    """Collects errors, and finds the step (rows, columns) after which their squares are least."""

    def __init__(self, rows: int, columns: int) -> None:
        # By the number of rows that they span. One large product is quicker than many small ones.
        self._errors: dict[int, list[tuple[Array, ...]]] = {}
        self._diagonals = np.zeros((3, rows, columns))
        self._gradient = np.zeros((rows, columns))

    def add(self, errors: Array, slopes: Sequence[Array]) -> None:
        """Adds `errors` (rows, errors), with slopes (rows, errors, columns) on one to three rows.

        The first slopes are on the error's own row, and any others on the rows after it.
        """
        self._errors.setdefault(len(slopes), []).append((errors, *slopes))

    def add_differences(self, order: int, weights: Array, track: Array) -> None:
        """Adds the differences of `order` 0 to 2 of `track` plus the step, by squared `weights`."""
        errors = np.diff(track, order, axis=0)
        factors = _DIFFERENCES[order]
        for start, factor in enumerate(factors):
            rows = slice(start, start + len(errors))
            self._gradient[rows] += factor * weights * errors
            for band, other in zip(self._diagonals, factors[start:], strict=False):
                band[rows] += factor * other * weights

    def solve(self) -> Array:
        """Finds the step by block elimination, in time that is linear in the rows."""
        (own, near, far), gradient = self._normal_equations()
        count, width = gradient.shape
        gains = []
        for row in range(count):
            # Rounding makes the block lopsided, and that would grow from row to row.
            inverse = np.linalg.inv((own[row] + own[row].T) / 2)
            step, by_near, by_far = inverse @ gradient[row], inverse @ near[row], inverse @ far[row]
            if row + 1 < count:
                own[row + 1] -= near[row].T @ by_near
                near[row + 1] -= near[row].T @ by_far
                gradient[row + 1] -= step @ near[row]
            if row + 2 < count:
                own[row + 2] -= far[row].T @ by_far
                gradient[row + 2] -= step @ far[row]
            gains.append((step, by_near, by_far))
        steps = np.zeros((count + 2, width))
        for row, (step, by_near, by_far) in reversed(list(enumerate(gains))):
            steps[row] = -step - by_near @ steps[row + 1] - by_far @ steps[row + 2]
        return steps[:count]

    def _normal_equations(self) -> tuple[Array, Array]:
        """Each row's blocks with itself and with the next two rows, and the gradient."""
        gradient = self._gradient.copy()
        bands = np.zeros((3, *gradient.shape, gradient.shape[1]))
        np.einsum("brcc->brc", bands)[:] = self._diagonals
        for parts in self._errors.values():
            errors, *slopes = (np.concatenate(same, 1) for same in zip(*parts, strict=True))
            for first, own in enumerate(slopes):
                rows, across = slice(first, first + len(errors)), own.swapaxes(1, 2)
                gradient[rows] += (errors[:, None] @ own)[:, 0]
                for band, other in zip(bands, slopes[first:], strict=False):
                    band[rows] += across @ other
        return bands, gradient
