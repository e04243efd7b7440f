"""The command line's options."""

import math
from argparse import (
    ArgumentParser,
    ArgumentTypeError,
    BooleanOptionalAction,
    RawDescriptionHelpFormatter,
    _ActionsContainer,
)
from typing import NoReturn

from .. import demos, files
from ..ragdoll.model.shot import FASTEST, SLOWEST
from .jobs import Exit
from .version import version

_EXIT_CODES = """exit codes:
  0  done
  1  a file could not be read, baked or written
  2  the command line is wrong
  3  a bake went deeper than --max-penetration
  4  Blender could not start"""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(Exit.USAGE, f"Error: {message}. See {self.prog} --help\n")


def parser() -> ArgumentParser:
    top = _Parser(prog="sinew", description="Physics-driven character animation for Blender.")
    top.add_argument("--version", action="version", version=f"sinew {version()}")
    commands = top.add_subparsers(dest="command", required=True)
    for name, summary, add_options in (
        ("bake", "simulate the characters in files, and write the result", _add_bake_options),
        ("reactions", "make a game's hits, staggers, deaths and get-ups", _add_reactions_options),
        ("takes", "list, export or picture the takes in a .blend", _add_takes_options),
        ("demo", "build a demo scene, bake it and save it", _add_demo_options),
    ):
        command = commands.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=_EXIT_CODES,
            formatter_class=RawDescriptionHelpFormatter,
        )
        add_options(command)
        add = command.add_argument
        if name != "takes":
            add(
                "--solver", type=str.upper, choices=["MUJOCO", "BLENDER"], help="the physics engine"
            )
        add("--report", metavar="FILE", help="write what was found as JSON")
        add("-q", "--quiet", action="store_true", help="print only warnings and errors")
        add("-v", "--verbose", action="store_true", help="also print all that Blender prints")
    return top


def _add_demo_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("name", metavar="NAME", choices=demos.NAMES, help=", ".join(demos.NAMES))
    add("-o", "--output", metavar="OUT.blend", help="default: NAME.blend")
    add("--render", metavar="OUT.mp4", nargs="?", const="", help="also render a video")


def _add_reactions_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("input", metavar="FILE", help=f"a character with an idle ({' '.join(files.READ)})")
    add("-o", "--output", metavar="OUT", help="a .glb or an .fbx. Default: NAME.set.glb")
    add("--armature", metavar="NAME", help="default: the one set up, or else the main one")
    add("--action", metavar="NAME", help='default: one named "idle", or else what is playing')
    add("--frames", metavar=("FIRST", "LAST"), nargs=2, type=int, help="default: the whole idle")
    add("--preset", metavar="FILE", help="load this set-up first")
    add("--real-height", metavar="METRES", type=_amount, help="how tall the character really is")
    add("--in-place", action="store_true", help="leave out the root motion")
    add("--additive", action="store_true", help="write the hits as additive clips")
    add("--seed", metavar="N", type=int, default=0, help="the same seed gives the same set")
    add("--run-scripts", action="store_true", help="trust the scripts and drivers in a .blend")
    add("-j", "--jobs", metavar="N", type=_count, help="cores to use; default: all")


def _add_takes_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("input", metavar="FILE.blend")
    add("--armature", metavar="NAME", help="the character to export; default: the main one")
    add("--take", metavar="NAME", action="append", help="default: all; may be repeated")
    add("-o", "--output", metavar="OUT", help=f"export them ({' '.join(files.EXPORTED)})")
    add("--run-scripts", action="store_true", help="trust the scripts and drivers in the file")
    _add_clip_options(command)


def _add_clip_options(group: _ActionsContainer) -> None:
    add = group.add_argument
    add("--root-motion", action="store_true", help="put travel and heading on a root bone")
    add("--trim", action="store_true", help="end each clip where the body comes to rest")
    add("--sheet", metavar="OUT", help="show all takes, labelled, in a .png or an .mp4")


def _add_variation_options(group: _ActionsContainer) -> None:
    add = group.add_argument
    add("--hit", metavar="SPEED", type=_amount, help="add a hit from the front, in m/s")
    add("--hit-bone", metavar="NAME", help="where it lands; default: the chest")
    add("--knock-down", action="store_true", help="let a hard enough impact floor the character")
    add("--variations", metavar="N", type=_count, help="bake N takes, each a little different")
    add("--seed", metavar="N", type=int, default=0, help="the same seed gives the same takes")
    add("--amount", metavar="X", type=_share, default=0.3, help="how much they differ, 0 to 1")
    add("--compass", action="store_true", help="hit each take from another side")
    add("--take-name", metavar="NAME", default="Take", help="what they are called, before a number")
    add("--mark", metavar="NAME", help="rank them by how near the character ends to this object")


def _add_bake_options(command: ArgumentParser) -> None:
    command.add_argument("inputs", metavar="FILE", nargs="+", help=" ".join(files.READ))

    group = command.add_argument_group("what to bake")
    add = group.add_argument
    add("--armature", metavar="NAME", help="default: those set up, or else the main one")
    either = group.add_mutually_exclusive_group().add_argument
    either("--action", metavar="NAME", help="default: the animation that is playing")
    either("--all-actions", action="store_true", help="bake each action to a file of its own")
    add("--frames", metavar=("FIRST", "LAST"), nargs=2, type=int, help="default: the whole clip")
    add("--preset", metavar="FILE", help="load this set-up first")
    add("--real-height", metavar="METRES", type=_amount, help="how tall the character really is")
    add(
        "--collider",
        metavar="NAME",
        action="append",
        default=[],
        help=f"an object, a collection or a file ({' '.join(files.SCENERY)}); may be repeated",
    )
    add("--floor", metavar="Z", nargs="?", const=0.0, type=_number, help="add a floor, at 0 or Z")
    add("--time-scale", metavar="SHARE", type=_time_scale, help="0.25 is four times slower")
    add(
        "--blast",
        metavar=("X", "Y", "Z", "FRAME"),
        nargs=4,
        type=_number,
        action="append",
        default=[],
        help="add a blast; may be repeated",
    )
    add(
        "--act",
        metavar="WORD",
        nargs="+",
        action="append",
        default=[],
        help="add an act: KIND FIRST [LAST [OBJECT or BONE]]; may be repeated",
    )
    add(
        "--hold",
        metavar=("BONE OBJECT FIRST", "LAST ROPE"),
        nargs="+",
        action="append",
        default=[],
        help="have a bone hold an object; may be repeated",
    )
    add("--physics", metavar=("FIRST", "LAST"), nargs=2, type=int, help="show physics only there")
    add("--realism", metavar="X", nargs="?", const=1.0, type=_share, help="give it weight, 0 to 1")
    add(
        "--keep-height",
        action="store_true",
        help="with Realism, retime jumps and keep their height",
    )
    add("--reflexes", action=BooleanOptionalAction, help="default: on, unless it is set up without")
    add("--run-scripts", action="store_true", help="trust the scripts and drivers in a .blend")

    add = command.add_argument_group("a cycle that goes somewhere").add_argument
    add("--repeat", action="store_true", help="play the clip over and over, for all --frames")
    add("--travel", action="store_true", help="repeat it, and move it at the speed of its feet")
    add("--path", metavar="NAME", help="travel along this curve of the file")
    add("--keep-timing", action="store_true", help="do not slow down on stairs and slopes")

    _add_variation_options(command.add_argument_group("hits and variations"))

    group = command.add_argument_group("what to write")
    add = group.add_argument
    add(
        "-o",
        "--output",
        metavar="OUT",
        help=f"a file ({' '.join(files.WRITTEN)}) or a folder; {{name}} and {{action}} are filled"
        " in. Default: NAME.baked.EXT beside the input",
    )
    formats = [suffix[1:] for suffix in files.WRITTEN]
    add("--format", type=str.lower, choices=formats, help="when OUT is a folder or left out")
    add(
        "--apply",
        nargs="?",
        const="action",
        choices=["action", "layer"],
        help="in a .blend, also put the result on the rig's own controls",
    )
    add("--tolerance", metavar="MM", type=_amount, default=0.0, help="thin out the applied keys")
    add("--shared-frames", action="store_true", help="keep the thinned keys on the same frames")
    add(
        "--override-constraints",
        action="store_true",
        help="key constraints off where the controls cannot reach",
    )
    add("--overwrite-input", action="store_true", help="allow OUT to be the input")
    add("--one-file", action="store_true", help="write all variations or actions to one file")
    _add_clip_options(group)

    add = command.add_argument_group("batches").add_argument
    add("-j", "--jobs", metavar="N", type=_count, help="bakes at once; default: one for each core")
    add("--scheduler", metavar="ADDRESS", help="bake on the Dask cluster at this address")
    add("--max-penetration", metavar="MM", type=_amount, help="fail if the skin goes deeper")


def _number(text: str) -> float:
    try:
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise ArgumentTypeError(f'"{text}" is not a number')


def _amount(text: str) -> float:
    if _number(text) < 0:
        raise ArgumentTypeError(f"{text} is below 0")
    return float(text)


def _time_scale(text: str) -> float:
    if not SLOWEST <= _number(text) <= FASTEST:
        raise ArgumentTypeError(f"{text} is not between {SLOWEST:g} and {FASTEST:g}")
    return float(text)


def _share(text: str) -> float:
    if _amount(text) > 1:
        raise ArgumentTypeError(f"{text} is over 1")
    return float(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f'"{text}" is not a whole number from 1 up')
    return int(text)
