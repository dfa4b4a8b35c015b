"""The pak as a file: its header, table and index, the entries in it, and mounts of several paks."""
