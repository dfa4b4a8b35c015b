"""One cook from start to end, and what it tells the user."""
