"""The ground's height along a route, with its slopes and its flights of stairs."""

from dataclasses import dataclass

import numpy as np

from ...fitting.stances import runs
from ...maths.rotation import Array
from ..tracks import interpolated
from ..travel.gait import Gait
from .walk import STEP_DOWN, Walk

# All lengths are in leg lengths.
_SPACING = 0.02  # between the rays
_RISER = 0.05  # from one ray to the next: anything less is a slope
_LANDING = 1.5  # a longer tread ends a flight, as does one of most of a stride


@dataclass(frozen=True)
class Flight:
    edges: Array  # metres along the route to each riser; two or more
    riser: float  # metres, up or down

    @property
    def tread(self) -> float:
        return float(np.median(np.diff(self.edges)))

    def lies_within(self, start: float, end: float) -> bool:
        """Whether any of the flight is between those metres along the route."""
        return bool(self.edges[-1] >= start and self.edges[0] <= end)

    def treads_at(self, gone: Array) -> Array:
        """The count of treads from the first riser at `gone`. The count goes on past both ends."""
        beyond = gone - np.clip(gone, self.edges[0], self.edges[-1])
        treads = np.interp(gone, self.edges, np.arange(len(self.edges)))
        return np.asarray(treads + beyond / self.tread)


@dataclass(frozen=True)
class Profile:
    gone: Array  # (rays,): metres along the route
    heights: Array
    length: float  # of a leg

    @classmethod
    def along(cls, walk: Walk, gait: Gait) -> "Profile":
        gone = np.arange(0, gait.gone[-1], _SPACING * walk.length)
        points = interpolated(gone, gait.gone, gait.route.position)
        rows = np.searchsorted(gait.gone, gone)
        levels = walk.levels[rows].mean(1)
        heights = walk.with_floor(walk.cast(points, levels, walk.frames[rows]).height, levels)
        # On more legs the storey is that of the body's middle, and the steps reach further.
        is_reached = heights > levels - STEP_DOWN * walk.length
        return cls(gone, np.where(is_reached, heights, levels), walk.length)

    def slopes(self, gone: Array, stride: float, flights: list[Flight]) -> Array:
        """Rise over run at `gone`, averaged over about a `stride`. The `flights` count as level."""
        steps, near = np.diff(self.heights, prepend=self.heights[0]), 3 * _SPACING * self.length
        for flight in flights:
            steps[(self.gone > flight.edges[0] - near) & (self.gone < flight.edges[-1] + near)] = 0
        offsets = np.linspace(0.25, 0.75, 5)[:, None] * stride
        ends = np.clip([gone - offsets, gone + offsets], 0, self.gone[-1])
        rises = np.diff(np.interp(ends, self.gone, np.cumsum(steps)), axis=0)[0]
        return np.asarray(rises.sum(0) / np.maximum(np.diff(ends, axis=0)[0].sum(0), 1e-9))

    def descends(self, gone: Array) -> Array:
        """Whether the route is on a flight that goes down, at `gone`."""
        found = np.zeros(len(gone), bool)
        for flight in self.flights(np.inf):
            ends = flight.edges[[0, -1]] + flight.tread * np.array([-0.7, 0.5])
            if np.diff(np.interp(ends, self.gone, self.heights)) < 0:
                found |= (gone > ends[0]) & (gone < ends[1])
        return found

    def flights(self, stride: float) -> list[Flight]:
        steps = np.diff(self.heights)
        risers = runs(np.abs(steps) > _RISER * self.length)
        edges = np.array([(self.gone[own.start] + self.gone[own.stop]) / 2 for own in risers])
        rises = np.array([steps[own].sum() for own in risers])
        is_tread = np.diff(edges) < min(_LANDING * self.length, 0.75 * stride)
        is_tread &= (rises[1:] * rises[:-1] > 0) & (np.diff(edges) > 5 * _SPACING * self.length)
        parts = (slice(run.start, run.stop + 1) for run in runs(is_tread))
        return [Flight(edges[own], float(np.median(np.abs(rises[own])))) for own in parts]
