import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_every_package_is_listed_for_installing():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    modules = [
        path for top in ("addon", "operators", "panels") for path in ROOT.glob(f"{top}/**/*.py")
    ]
    found = {".".join(("sinew", *path.parent.relative_to(ROOT).parts)) for path in modules}
    assert sorted(listed) == sorted({"sinew", *found})
