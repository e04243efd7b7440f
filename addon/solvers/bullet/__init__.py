"""The solver that needs only Blender: its rigid body world, which is Bullet."""
