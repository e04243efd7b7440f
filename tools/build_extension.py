"""Build the extension zips: one for each platform with MuJoCo's wheels in it, and one without.

Beside them go the index of a static extension repository, and a page of links to drag into Blender.
Needs only Python 3.11 or newer with pip or uv, and no Blender.
"""

import argparse
import hashlib
import html
import json
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlencode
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
OTHER_PLATFORMS = ("linux-arm64", "macos-x64", "windows-arm64")  # a repository gives them that zip
LIBRARIES = ("loky", "threadpoolctl")  # pure Python, so every zip has them
LEFT_OUT = ("addon/cli/farm.py",)  # an extension may not depend on what it does not bring
PAGE = """<!doctype html>
<meta charset="utf-8">
<title>Sinew</title>
<h1>Sinew {version}</h1>
<p>Drag the link for your computer into Blender, and accept the new repository.
Then drag it in again to install Sinew.</p>
<ul>
{links}
</ul>
"""


def build(platform: str, folder: Path, cache: Path) -> Path:
    manifest = (ROOT / MANIFEST).read_text(encoding="utf-8")
    target = folder / f"sinew-{tomllib.loads(manifest)['version']}-{platform}.zip"
    wheels = [wheel for name in LIBRARIES for wheel in _fetch(cache / name, name)]
    if platform != PLAIN:
        wheels += _mujoco_wheels(platform, cache)
        manifest = f'platforms = ["{platform}"]\n{manifest}'
    listed = "".join(f'  "./wheels/{wheel.name}",\n' for wheel in wheels)
    manifest = f"wheels = [\n{listed}]\n{manifest}"
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, manifest)
        for path in _sources():
            archive.write(path, path.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", ZIP_STORED)
    return target


def write_repository(folder: Path) -> Path:
    """List this release's zips in `folder`, which can then be hosted as it is."""
    version = tomllib.loads((ROOT / MANIFEST).read_text(encoding="utf-8"))["version"]
    entries, links = [], []
    for path in sorted(folder.glob(f"sinew-{version}-*.zip")):
        with ZipFile(path) as archive:
            entry = tomllib.loads(archive.read(MANIFEST).decode())
        del entry["wheels"]
        if "platforms" in entry:
            entry["python_versions"] = PYTHONS
        platforms = entry.setdefault("platforms", OTHER_PLATFORMS)
        entry["archive_url"], entry["archive_size"] = f"./{path.name}", path.stat().st_size
        entry["archive_hash"] = f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
        entries.append(entry)
        query = {"repository": "./index.json", "platforms": ",".join(platforms)}
        query["blender_version_min"] = entry["blender_version_min"]
        address = html.escape(f"./{path.name}?{urlencode(query)}")
        links.append(f'<li><a href="{address}">{", ".join(platforms)}</a></li>')
    page = PAGE.format(version=version, links="\n".join(links))
    (folder / "index.html").write_text(page, encoding="utf-8")
    index = folder / "index.json"
    listing = {"version": "v1", "blocklist": [], "data": entries}
    index.write_text(json.dumps(listing, indent=2) + "\n", encoding="utf-8")
    return index


def _sources() -> list[Path]:
    code = [path for top in ("addon", "operators", "panels") for path in (ROOT / top).rglob("*.py")]
    code = [path for path in code if path.relative_to(ROOT).as_posix() not in LEFT_OUT]
    catalogs = ROOT.glob("addon/translations/*.json")
    return sorted([*code, *catalogs, *ROOT.glob("*.py"), ROOT / "LICENSE", ROOT / "README.md"])


def _mujoco_wheels(platform: str, cache: Path) -> list[Path]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pinned = next(name for name in project["dependencies"] if name.startswith("mujoco"))
    folder = cache / pinned.replace("==", "-") / platform
    return [wheel for each in PYTHONS for wheel in download(pinned, platform, each, folder / each)]


def download(requirement: str, platform: str, python: str, folder: Path) -> list[Path]:
    """The wheel of `requirement` alone, for that platform and Python."""
    wanted = [f"--platform={tag}" for tag in PLATFORMS[platform]]
    return _fetch(folder, requirement, *wanted, f"--python-version={python}", "--no-deps")


def _fetch(folder: Path, requirement: str, *options: str) -> list[Path]:
    """The wheels in `folder`, into which `requirement` is fetched if there are none."""
    if not any(folder.glob("*.whl")):
        command = [*_pip(), "download", "--quiet", "--only-binary=:all:", f"--dest={folder}"]
        if subprocess.run([*command, *options, requirement], check=False).returncode:
            sys.exit(f"Cannot download {requirement} into {folder}")
    return sorted(folder.glob("*.whl"))


def _pip() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if pip := shutil.which("pip3") or shutil.which("pip"):
        return [pip]
    if uv := shutil.which("uv"):  # its environments have no pip
        return [uv, "tool", "run", "pip"]
    sys.exit("Fetching the wheels needs pip or uv. Install one of them")


def main() -> None:
    everything = [*PLATFORMS, PLAIN]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", action="append", choices=everything, help="default: all")
    parser.add_argument("--output", type=Path, default=ROOT / "dist", help="default: dist/")
    arguments = parser.parse_args()
    for platform in arguments.platform or everything:
        print(build(platform, arguments.output, WHEELS))
    print(write_repository(arguments.output))


if __name__ == "__main__":
    main()
