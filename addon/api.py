"""The one way in, for operators, the command line and scripts. Each name is also `sinew.NAME`."""

from .aircraft import (
    add_target,
    aircraft_in,
    clear_aircraft,
    clear_flight,
    make_aircraft,
    predictor_of,
)
from .apply import apply
from .commands.acting import add_act
from .commands.bake import bake, bake_steps
from .commands.carrying import carry
from .commands.clear import clear
from .commands.directing import PROFILES, add_hit, limb, mark, only_these, set_bones, use_profile
from .commands.holding import add_hold
from .commands.posing import add_pose, drag_pose
from .commands.setup import setup
from .commands.stunts import add_blast, physics_between
from .errors import SinewError
from .native import create_rigid_bodies, remove_rigid_bodies
from .presets import copy_setup, load_preset, mirror, save_preset
from .ragdoll.report.report import Finding, Report
from .reactions import reactions
from .takes.exporting import export
from .takes.search import land_on
from .takes.stored import (
    delete_take,
    ghost_take,
    keep_take,
    list_takes,
    rename_take,
    restore_take,
    show_take,
)
from .takes.varying import vary

__all__ = [
    "PROFILES",
    "Finding",
    "Report",
    "SinewError",
    "add_act",
    "add_blast",
    "add_hit",
    "add_hold",
    "add_pose",
    "add_target",
    "aircraft_in",
    "apply",
    "bake",
    "bake_steps",
    "carry",
    "clear",
    "clear_aircraft",
    "clear_flight",
    "copy_setup",
    "create_rigid_bodies",
    "delete_take",
    "drag_pose",
    "export",
    "ghost_take",
    "keep_take",
    "land_on",
    "limb",
    "list_takes",
    "load_preset",
    "make_aircraft",
    "mark",
    "mirror",
    "only_these",
    "physics_between",
    "predictor_of",
    "reactions",
    "remove_rigid_bodies",
    "rename_take",
    "restore_take",
    "save_preset",
    "set_bones",
    "setup",
    "show_take",
    "use_profile",
    "vary",
]
