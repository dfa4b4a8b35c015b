"""Source files to plain data, one module or package a format. Each has `read(source, settings)`."""
