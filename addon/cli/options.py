"""The parsed command line. Each command has only the options that it offers."""

from typing import TypedDict


class Options(TypedDict, total=False):
    command: str
    inputs: list[str]
    input: str
    name: str

    armature: str | None
    action: str | None
    all_actions: bool
    frames: list[int] | None
    preset: str | None
    real_height: float | None
    collider: list[str]
    floor: float | None
    time_scale: float | None
    blast: list[list[float]]
    act: list[list[str]]
    hold: list[list[str]]
    physics: list[int] | None
    realism: float | None
    keep_height: bool
    reflexes: bool | None
    repeat: bool
    travel: bool
    path: str | None
    keep_timing: bool
    solver: str | None
    run_scripts: bool

    hit: float | None
    hit_bone: str | None
    knock_down: bool
    variations: int | None
    seed: int
    amount: float
    compass: bool
    take_name: str
    mark: str | None
    take: list[str] | None

    output: str | None
    format: str | None
    apply: str | None
    tolerance: float
    shared_frames: bool
    override_constraints: bool
    overwrite_input: bool
    one_file: bool
    root_motion: bool
    trim: bool
    in_place: bool
    additive: bool
    sheet: str | None
    render: str | None
    report: str | None

    jobs: int | None
    scheduler: str | None
    max_penetration: float | None
    quiet: bool
    verbose: bool


def flag(name: str) -> str:
    """An option's name as the user types it."""
    return f"--{name.replace('_', '-')}"
