"""The MuJoCo solver. It needs no Blender."""
