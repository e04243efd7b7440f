"""Where to point so that a bullet meets a target which keeps its present acceleration."""

from .vectors import Array

_SCAN = 32
_HALVINGS = 36


def predict(
    offset: Array, velocity: Array, acceleration: Array, muzzle_speed: float, life: float
) -> Array | None:
    """The point to aim at, from the gun; None if no bullet gets there within its `life`.

    The target's `offset` and `velocity` are relative to the gun, whose velocity bullets inherit,
    and its `acceleration` is relative to a falling bullet.
    """
    half = acceleration / 2
    a, b = float(half @ half), 2 * float(half @ velocity)
    c = float(velocity @ velocity + 2 * half @ offset) - muzzle_speed**2
    d, e = 2 * float(velocity @ offset), float(offset @ offset)

    def reached(time: float) -> bool:
        """Whether the target is no further off than a bullet has flown."""
        return (((a * time + b) * time + c) * time + d) * time + e <= 0

    span = life / _SCAN
    time = next((span * count for count in range(1, _SCAN + 1) if reached(span * count)), None)
    if time is None:
        return None
    for _ in range(_HALVINGS):
        span /= 2
        if reached(time - span):
            time -= span
    return offset + (velocity + half * time) * time
