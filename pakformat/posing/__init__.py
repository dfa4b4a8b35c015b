"""The arithmetic of playing a clip on a scene."""
