"""Flight paths for a quarry: coordinated turns that follow a plan of bank angles."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .airframe import GRAVITY
from .vectors import UP, Array, clamp, facing, turned

Plan = Callable[[float], tuple[float, float]]  # the bank and the climb angle wanted at a time

SPEED = 130.0
_SUBSTEPS = 4
_ROLL_LIMIT, _ROLL_RESPONSE, _ROLL_LAG = 90.0, 3.0, 0.1


class Path(NamedTuple):
    """One row a frame."""

    positions: Array
    attitudes: Array


def turn(bank: float = 65.0) -> Plan:
    return lambda _time: (bank, 0.0)


def weave(bank: float = 65.0, reverse_every: float = 3.0) -> Plan:
    return lambda time: (bank * (-1) ** round(time / reverse_every), 0.0)


def jinks(seed: int) -> Plan:
    """Reversals after 1.5 to 4 s, to banks of 45 to 70 degrees, while climbing and diving."""
    random = np.random.default_rng(seed)
    reversals, banks = np.cumsum(random.uniform(1.5, 4, 99)), random.uniform(45, 70, 100)
    phase = random.uniform(0, math.tau)

    def plan(time: float) -> tuple[float, float]:
        leg = int(reversals.searchsorted(time))
        return banks[leg] * (-1) ** leg, 7 * math.sin(0.8 * time + phase)

    return plan


def fly_plan(plan: Plan, seconds: float, fps: float) -> Path:
    """Start at the origin, along +Y."""
    tick = 1 / (fps * _SUBSTEPS)
    position, heading, bank, roll_rate = np.zeros(3), 0.0, plan(0.0)[0], 0.0
    positions, attitudes = [], []
    for count in range(round(seconds * fps) * _SUBSTEPS + 1):
        wanted_bank, climb = plan(count * tick)
        level, rise = math.cos(math.radians(climb)), math.sin(math.radians(climb))
        nose = np.array([math.sin(heading) * level, math.cos(heading) * level, rise])
        if count % _SUBSTEPS == 0:
            positions.append(position)
            attitudes.append(turned(facing(nose, UP), 0.0, 0.0, bank))
        wanted_rate = clamp(_ROLL_RESPONSE * (wanted_bank - bank), -_ROLL_LIMIT, _ROLL_LIMIT)
        roll_rate += (wanted_rate - roll_rate) * tick / _ROLL_LAG
        bank += roll_rate * tick
        heading += GRAVITY * math.tan(math.radians(bank)) / SPEED * tick
        position = position + nose * (SPEED * tick)
    return Path(np.array(positions), np.array(attitudes))
