"""Shots whose time is the solver's: dense colliders, a fast vehicle and a pile."""

from collections.abc import Callable, Iterator

from . import scenes

Figures = Iterator[tuple[str, float]]
FirstBake = Callable[[int], float]  # CPU seconds: the least of so many


def dense(first_bake: FirstBake) -> Figures:
    for shape in ("ball", "rock"):
        scenes.fall_on(shape, 2_000)
        coarse = first_bake(3)
        for triangles in (50_000, 200_000):
            scenes.fall_on(shape, triangles)
            yield f"A fall on a {shape} of {triangles:,} triangles / 2,000", first_bake(3) / coarse
    scenes.rider(40_000, 0)
    parked = first_bake(3)
    scenes.rider(40_000, 30)
    yield "A fall on a vehicle of 40,000 triangles, 30 m/s / parked", first_bake(3) / parked


def pile(first_bake: FirstBake) -> Figures:
    frames = 120
    scenes.pile(1, frames)
    alone = first_bake(3)
    scenes.pile(20, frames)
    seconds = first_bake(1)
    yield "20 characters down stairs into a pile / one", seconds / alone
    yield "    times slower than real time", seconds / (frames / scenes.FPS)
