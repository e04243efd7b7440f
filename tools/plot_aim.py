"""Draw the aim assist's comparisons for the manual, and print its table of accuracy.

python tools/plot_aim.py [IMAGE]
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

from sinew.addon.aim.airframe import AGILE, HEAVY, STEP
from sinew.addon.aim.assist import Options
from sinew.addon.aim.pid import CLASSIC, Tuning
from sinew.addon.aim.vectors import Array

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from aim_trials import HELD_OUT, NOISE, STEADY, Trial, trial

IMAGE = Path(__file__).parents[1] / "docs" / "images" / "aim-comparisons.png"
PATHS: tuple[str | int, ...] = ("turn", "weave", *HELD_OUT)
MORE_JINKS = range(104, 144)
STARTS = (5, -5)
AIRFRAMES = {"Agile": AGILE, "Heavy": HEAVY}

PD = replace(CLASSIC, rc=0.0, bias=False)
TUNINGS = {"PD": PD, "PID": replace(PD, i=0.5), "Classic": CLASSIC, "Precise": None}
FILTERS = {
    "none": replace(CLASSIC, rc=0.0),
    "on the error": CLASSIC,
    "on the aim point": replace(CLASSIC, filtered="SET_POINT"),
}


def comparisons() -> dict[str, dict[str, Array]]:
    """Each chart's title, and its lines."""
    early = Options(CLASSIC, noise=NOISE, mistake="MEASURE_FIRST")
    from_stick = Options(PD, noise=NOISE, mistake="STICK_ERROR")
    misjudged = {
        f"{share:.0%} of it": Tuning.derived(replace(AGILE, lag=AGILE.lag * share))
        for share in (0.7, 1.3, 1.0)
    }
    flights = (("Turn", "turn", AGILE), ("Weave", "weave", AGILE), ("Turn, heavy", "turn", HEAVY))
    return {
        f"{title}: error, degrees": {
            name: trial(path, airframe, tuning).error for name, tuning in TUNINGS.items()
        }
        for title, path, airframe in flights
    } | {
        "Jinks, misjudged lag: error, degrees": {
            name: trial(HELD_OUT[0], AGILE, tuning).error for name, tuning in misjudged.items()
        },
        "Filter, heavy: lead, degrees": {
            name: trial("turn", HEAVY, tuning).lead[:180] for name, tuning in FILTERS.items()
        },
        "Jitter: yaw stick": {
            "error from a stick input": trial("turn", options=from_stick).log.stick[:360, 1],
            "error as an angle": trial("turn", AGILE, PD).log.stick[:360, 1],
            "filtered": trial("turn", AGILE, replace(PD, rc=0.1)).log.stick[:360, 1],
        },
        "Order of a step: lead, degrees": {
            "measure, then rotate": trial("turn", options=early).lead[:240],
            "rotate, then measure": trial("turn", AGILE, CLASSIC).lead[:240],
        },
        "Hard break: pitch rate, degrees/s": {
            name: trial("break", replace(AGILE, limiter=limiter), tuning, 200).log.rates[:, 0]
            for name, limiter, tuning in (
                ("no limiter", False, CLASSIC),
                ("half the gains", False, replace(CLASSIC, p=0.225, d=0.05)),
                ("limiter", True, CLASSIC),
            )
        },
    }


def draw(path: Path) -> None:
    figure, grid = plt.subplots(4, 2, figsize=(10, 11), layout="constrained")
    for chart, (title, lines) in zip(grid.flat, comparisons().items(), strict=True):
        for index, (label, values) in enumerate(lines.items()):
            width = 1.0 if index else 2.2  # so that the first shows where another covers it
            chart.plot(np.arange(len(values)) * STEP, values, label=label, linewidth=width)
        chart.margins(y=0.2)
        if "error," in title:
            chart.set(yscale="log", ylim=(5e-4, 10))
        elif "lead," in title:
            chart.set(ylim=(-0.28, 0.28))
        chart.set_title(title, loc="left", fontsize=11)
        chart.grid(alpha=0.25)
        chart.legend(fontsize=8, ncols=len(lines), loc="upper right")
    figure.supxlabel("Seconds since the trigger was pressed", fontsize=10)
    figure.savefig(path, dpi=85)
    Image.open(path).convert("RGB").quantize(96).save(path, optimize=True)  # a third of the size


def row(name: str, runs: list[Trial]) -> str:
    """The worst of the runs, in each column."""
    cells = (
        name,
        f"{max(run.error[STEADY].max() for run in runs):.3f}°",
        f"{min((run.error[STEADY] < 0.01).mean() for run in runs):.0%}",
        f"{max(run.settling_time for run in runs):.2f} s",
        f"{min(run.log.ray_hit[STEADY].mean() for run in runs):.0%}",
        f"{min(run.hits.mean() for run in runs):.0%}",
    )
    return f"| {' | '.join(cells)} |"


def print_figures() -> None:
    print("| | Steady error | Under 0.01° | Settles in | Ray hits | Bullet hits |")
    for (name, airframe), distance in product(AIRFRAMES.items(), (200, 400, 600)):
        runs = [trial(path, airframe, None, distance, s) for path, s in product(PATHS, STARTS)]
        print(row(f"{name}, {distance} m", runs))
    for (name, airframe), distance in product(AIRFRAMES.items(), (200, 400)):
        runs = [trial(path, airframe, None, distance, s) for path, s in product(MORE_JINKS, STARTS)]
        late = sum(run.settling_time > 2.1 for run in runs)
        wide = sum(run.error[STEADY].max() > 0.03 for run in runs)
        print(row(f"{name}, {distance} m, more jinks", runs), end=" ")
        print(f"of {len(runs)}, {late} settle after 2.1 s and {wide} stray over 0.03°")


if __name__ == "__main__":
    draw(Path(sys.argv[1]) if sys.argv[1:] else IMAGE)
    print_figures()
