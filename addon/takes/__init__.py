"""Takes: results that are kept, variations of a shot, and their export."""
