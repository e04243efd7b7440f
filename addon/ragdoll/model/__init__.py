"""What goes into a simulation and what comes out: data, and no decisions."""
