"""The assets that a scene, an entity or a material needs for its gameplay."""

from typing import Annotated, NamedTuple
from uuid import UUID

from pakformat.schema.fields import Index, Text, Uuid
from pakformat.schema.records import Section, record_of

WHOLE = -1  # in place of an entity: the scene or the material itself


class Reference(NamedTuple):
    name: str
    target: UUID


class OwnedReference(NamedTuple):
    """An asset that gameplay needs. Those of the whole come first, and then each entity's in turn."""

    target: Uuid
    name: Text  # empty for one that was only listed
    entity: Annotated[int, Index("entities", optional=True)]  # its owner, if not the scene or material itself


REFERENCES = Section("references", record_of(OwnedReference), "reference_count", "zpkg_reference")


def owned_by(owner: int, references: list[Reference]) -> list[OwnedReference]:
    return [OwnedReference(target, name, owner) for name, target in references]
