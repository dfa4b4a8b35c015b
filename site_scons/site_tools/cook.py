"""Lets an SConstruct say `Environment(tools=["cook"])`."""

from cook_rules import exists, generate

__all__ = ["exists", "generate"]
