"""Plans the way up from the ground: choose a route, sketch it, optimise it, and judge it."""
