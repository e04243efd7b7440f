"""What the sidebar, the overlay and the gizmos know and do, apart from drawing."""
