"""Makes a cycle go somewhere: on and on, along a path, and at another stride."""
