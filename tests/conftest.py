import atexit
import os
import sys
from pathlib import Path

import bpy
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["SINEW_CORES"] = "1"  # the tests themselves run on every core

SHARED_RIGS = Path(__file__).resolve().parents[2] / "shared" / "rigs"


def pytest_sessionfinish(exitstatus):
    if bpy.app.version < (5, 0):  # it can hang while freeing itself, after Rigify or a script ran
        atexit.register(os._exit, int(exitstatus))
        atexit.register(sys.stdout.flush)


@pytest.fixture(scope="session")
def addon():
    import addon_utils  # on the path only once bpy is imported

    assert addon_utils.enable("sinew", default_set=True)


@pytest.fixture
def scene(addon):
    """An empty scene at 30 frames a second, with Sinew enabled."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.render.fps = 30
    return bpy.context.scene


@pytest.fixture
def shared_rigs():
    """The folder of third-party rigs, which are not part of the project."""
    if not SHARED_RIGS.is_dir():
        pytest.skip("the third-party rigs are not in ../shared/rigs")
    return SHARED_RIGS


@pytest.fixture(params=["MUJOCO", pytest.param("BLENDER", marks=pytest.mark.slow)])
def solver(request, scene):
    scene.sinew.solver = request.param
    return request.param
