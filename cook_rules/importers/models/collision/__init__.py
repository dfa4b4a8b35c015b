"""Gives entities their collision, by what they are called and by the `collision` setting. Start at step.py."""
