"""Bodies, joints and their targets, in numpy alone. Metres, seconds, kilograms; Z is up."""
