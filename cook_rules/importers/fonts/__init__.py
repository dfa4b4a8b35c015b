"""TrueType and OpenType fonts, cut down or baked to the characters that a game needs."""
