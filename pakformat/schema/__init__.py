"""Each record of the payloads, described once."""
