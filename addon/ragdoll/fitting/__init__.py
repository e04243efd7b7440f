"""From a skeleton and its skin to bodies, limbs, joints and shapes, and back to bones."""
