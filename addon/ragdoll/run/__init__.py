"""The frame loop, and all that splits, repeats or resumes a Shot around it."""
