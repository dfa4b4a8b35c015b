"""Copies ufbx's objects into plain ones, and keeps every one that it touches alive."""

from array import array
from types import SimpleNamespace
from typing import Any

_kept: list[object] = []


def keep(value: Any) -> Any:
    _kept.append(value)
    return value


def copy(value: Any, shape: Any) -> Any:
    """`shape` is None for a plain value, a list for a list, a dict for an object's attributes, or a function."""
    keep(value)
    if isinstance(value, tuple):
        return tuple(copy(item, None) for item in value) if isinstance(value[0], tuple) else tuple(value)
    if shape is None or value is None:
        return int(value) if isinstance(value, int) else value
    if callable(shape):
        return shape(value)
    if isinstance(shape, list):
        return [copy(value[index], shape[0]) for index in range(len(value))]
    # A name such as `props as user` copies one attribute a second way.
    attributes = {}
    for name, inner in shape.items():
        own_name, _, new_name = name.partition(" as ")
        attributes[new_name or own_name] = copy(getattr(value, own_name), inner)
    return SimpleNamespace(**attributes)


def typed_id(element: Any) -> int:
    return int(element.typed_id)


def numbers(rows: Any) -> "array[Any]":
    """A list of numbers or of vectors, flat."""
    if not len(rows):
        return array("d")
    view = keep(memoryview(rows))
    return array(view.format, view.tobytes())


def indices(values: Any) -> "array[int]":
    """These lists have no buffer."""
    return array("I", values)
