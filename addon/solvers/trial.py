"""A script: load MuJoCo from the folders in the arguments, and print its version."""

import sys

if __name__ == "__main__":
    sys.path[:] = sys.argv[1:]
    import mujoco

    print(mujoco.__version__)
