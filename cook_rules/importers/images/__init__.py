"""Image files, known by their content."""
