"""Once this is imported, MuJoCo fails to load in this process and no other, as on Windows."""

import sys


def refuse(event, arguments):
    if event == "import" and arguments[0].startswith("mujoco."):
        raise OSError("[WinError 1114] A dynamic link library initialization routine failed")


sys.addaudithook(refuse)
