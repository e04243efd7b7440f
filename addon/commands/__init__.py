"""What a user can ask for: set up, cues, holds, bake and clear."""
