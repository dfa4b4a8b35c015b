"""Imports a glTF sample with no cook round it."""

import itertools
from uuid import UUID

from cook_rules.drafts.source import Link, Linker, Source
from cook_rules.importers.gltf.parts import read
from cook_rules.importers.settings import ImportSettings
from cook_rules.kinds.kind import Workbench
from cook_rules.kinds.mesh import MeshSettings
from cook_rules.kinds.mesh.cook import cook_mesh
from pakformat.payloads import load_mesh

UVS = [[0, 1], [1, 1], [0, 0]]


def drafts(model):
    """Each part's draft by name, and the warnings. It takes a sample, or a file's bytes."""
    warnings = []
    source = Source(
        "m.glb", model if isinstance(model, bytes) else model.glb(), "", lambda *_: None, warnings
    )
    return {
        part.name: part.build(Linker(Link(UUID(int=n), "mesh") for n in itertools.count(1)))
        for part in read(source, ImportSettings())
    }, warnings


def only_primitive(model, **settings):
    (primitive,) = cooked_mesh(drafts(model)[0]["mesh/M"], **settings)[0].primitives
    return primitive


def cooked_mesh(draft, threads=1, **settings):
    """The mesh, and its warnings and notes."""
    said = []
    bench = Workbench(threads, said.append, said.append)
    return load_mesh(cook_mesh(draft, MeshSettings(**settings), bench)), said
