"""How a disturbed body stays on its feet: where it steps, and how hard it presses."""
