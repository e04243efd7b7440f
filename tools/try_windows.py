"""Try the Windows zip under Wine, in the Windows build of Blender's `bpy` module.

Needs Linux on Intel or AMD, with `wine`, `micromamba`, and pip or uv. The first run downloads about
400 MB, and keeps it in build/windows. `windows_checks.py` is what runs inside.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZipFile

from build_extension import ROOT, WHEELS, build, download  # type: ignore[import-not-found]

PYTHON = "3.11"
LIBRARIES = ("bpy==4.5.*", "numpy==1.26.*", "charset-normalizer")  # as in Blender 4.5
# Microsoft's C++ runtime. Blender up to 5.0 brings the old one, in which MuJoCo does not load.
RUNTIMES = {"old": "vs2015_runtime=14.29", "new": "vc14_runtime>=14.40"}
# A check of `windows_checks.py`: the runtime in Blender, and the one that other programs get.
CHECKS = {
    "in_blender": ("new", "new"),
    "in_child": ("old", "new"),
    "nowhere": ("old", "old"),
    "files": ("old", "new"),
}
WINE = {
    "WINEDEBUG": "-all",
    # Microsoft's runtime in the place of Wine's, and no offer to install .NET or a browser.
    # After Wine's debugger, a crash would end with code 0.
    "WINEDLLOVERRIDES": "msvcp140,msvcp140_atomic_wait,vcruntime140,vcruntime140_1=n;"
    "mscoree,mshtml,winedbg.exe=",
}


def prepare(cache: Path) -> None:
    if (cache / "ready").exists():
        return
    create = ["micromamba", "create", "--yes", "--quiet", "--platform=win-64", "-c", "conda-forge"]
    subprocess.run([*create, "-p", cache / "python", f"python={PYTHON}"], check=True)
    for name, package in RUNTIMES.items():
        subprocess.run([*create, "-p", cache / name, "--no-deps", package], check=True)
    for index, library in enumerate(LIBRARIES):
        for wheel in download(library, "windows-x64", PYTHON, cache / "wheels" / str(index)):
            with ZipFile(wheel) as archive:
                archive.extractall(cache / "python/Lib/site-packages")
    # Wine's pipes behave as Windows 10's. While it claims to be 7, Python's process pool hangs.
    subprocess.run(["wine", "winecfg", "-v", "win10"], env=environment(cache), check=True)
    (cache / "ready").touch()


def environment(cache: Path) -> dict[str, str]:
    return os.environ | WINE | {"WINEPREFIX": str(cache / "wine"), "LC_ALL": "C.UTF-8"}


def passes(check: str, cache: Path, archive: Path) -> bool:
    in_blender, elsewhere = CHECKS[check]
    for library in (cache / elsewhere).glob("*.dll"):
        (cache / "python" / library.name).unlink(missing_ok=True)  # it is a link to conda's cache
        shutil.copy(library, cache / "python")
    home = archive.parent / f"{check} 动画"
    home.mkdir()
    script, runtime = Path(__file__).with_name("windows_checks.py"), cache / in_blender
    arguments = [script, archive, runtime / "msvcp140.dll"]
    print(f"{check}:", flush=True)
    with subprocess.Popen(
        ["wine", cache / "python/python.exe", "-u", *(f"Z:{path}" for path in arguments), check],
        env=environment(cache) | {"BLENDER_USER_RESOURCES": f"Z:{home}"},
        cwd=home,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,  # it stays open for as long as any child lives
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            print("   ", line, end="", flush=True)
    print("FAILED" if process.returncode else "passed", flush=True)
    return not process.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="append", choices=CHECKS, help="default: all")
    parser.add_argument("--cache", type=Path, default=ROOT / "build" / "windows")
    arguments = parser.parse_args()
    if missing := [tool for tool in ("wine", "micromamba") if not shutil.which(tool)]:
        sys.exit(f"Install {' and '.join(missing)} first")
    prepare(cache := arguments.cache.resolve())
    with tempfile.TemporaryDirectory() as folder:
        archive = build("windows-x64", Path(folder), WHEELS)
        results = [passes(check, cache, archive) for check in arguments.check or CHECKS]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
