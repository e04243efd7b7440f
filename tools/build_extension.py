"""Build the extension zips: one for each platform with MuJoCo's wheels in it, and one without.

Needs only Python 3.11 or newer with pip or uv, and no Blender.
"""

import argparse
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

ROOT = Path(__file__).resolve().parents[1]
WHEELS = ROOT / "build" / "wheels"  # kept between builds
MANIFEST = "blender_manifest.toml"
PYTHONS = ("3.11", "3.13")  # of Blender 4.3 to 5.0, and of later ones
# Blender's name for each platform, and the wheel tags that run on it.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "manylinux_2_27_x86_64"),
    "windows-x64": ("win_amd64",),
    "macos-arm64": ("macosx_11_0_arm64",),
}
PLAIN = "no-mujoco"


def build(platform: str, folder: Path, cache: Path) -> Path:
    manifest = (ROOT / MANIFEST).read_text(encoding="utf-8")
    target = folder / f"sinew-{tomllib.loads(manifest)['version']}-{platform}.zip"
    wheels = [] if platform == PLAIN else _wheels(platform, cache)
    if wheels:
        listed = "".join(f'  "./wheels/{wheel.name}",\n' for wheel in wheels)
        manifest = f'platforms = ["{platform}"]\nwheels = [\n{listed}]\n{manifest}'
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, manifest)
        for path in _sources():
            archive.write(path, path.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", ZIP_STORED)
    return target


def _sources() -> list[Path]:
    code = [path for top in ("addon", "operators", "panels") for path in (ROOT / top).rglob("*.py")]
    catalogs = ROOT.glob("addon/translations/*.json")
    return sorted([*code, *catalogs, *ROOT.glob("*.py"), ROOT / "LICENSE", ROOT / "README.md"])


def _wheels(platform: str, cache: Path) -> list[Path]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pinned = next(name for name in project["dependencies"] if name.startswith("mujoco"))
    folder = cache / pinned.replace("==", "-") / platform
    return [wheel for each in PYTHONS for wheel in download(pinned, platform, each, folder / each)]


def download(requirement: str, platform: str, python: str, folder: Path) -> list[Path]:
    """The wheels in `folder`, into which `requirement` is fetched if there are none."""
    if not any(folder.glob("*.whl")):
        wanted = [f"--platform={tag}" for tag in PLATFORMS[platform]]
        wanted += [f"--python-version={python}", "--only-binary=:all:", "--no-deps"]
        command = [*_pip(), "download", "--quiet", f"--dest={folder}", *wanted, requirement]
        if subprocess.run(command, check=False).returncode:
            sys.exit(f"Cannot download {requirement} for {platform} and Python {python}")
    return list(folder.glob("*.whl"))


def _pip() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if pip := shutil.which("pip3") or shutil.which("pip"):
        return [pip]
    if uv := shutil.which("uv"):  # its environments have no pip
        return [uv, "tool", "run", "pip"]
    sys.exit("Fetching MuJoCo's wheels needs pip or uv. Install one of them")


def main() -> None:
    everything = [*PLATFORMS, PLAIN]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", action="append", choices=everything, help="default: all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist/")
    arguments = parser.parse_args()
    for platform in arguments.platform or everything:
        print(build(platform, arguments.output, WHEELS))


if __name__ == "__main__":
    main()
