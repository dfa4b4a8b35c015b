"""Pictures to KTX2 files."""
