"""Finds what a delete does to the records that refer to it, by their entities' `on_delete`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .entity import Entity, Fields
from .references import Doomed, find_dependants

MAX_LISTED_IDS = 50


@dataclass
class Clearing:
    """The records that lose a reference in one field."""

    entity: Entity[Any]
    field: str
    ids: list[int]
    lost_ids: set[int]

    def change(self, record: Fields) -> Fields:
        if self.entity.is_reference_list(self.field):
            return {self.field: [id for id in record[self.field] if id not in self.lost_ids]}
        return {self.field: None}


def find_doomed(name: str, id: int, entities: Sequence[Entity[Any]]) -> Doomed:
    """The record, and all that go with it. References may form a circle."""
    doomed = {name: {id}}
    unvisited: list[Doomed] = [{name: {id}}]
    while unvisited:
        targets = unvisited.pop()
        for entity, field in _fields_that("cascade", entities):
            dependants = set(find_dependants(entity, field, targets))
            if new_ids := dependants.difference(doomed.get(entity.name, ())):
                doomed.setdefault(entity.name, set()).update(new_ids)
                unvisited.append({entity.name: new_ids})
    return doomed


def find_clearings(doomed: Doomed, entities: Sequence[Entity[Any]]) -> list[Clearing]:
    return [
        Clearing(entity, field, ids, lost_ids=doomed[entity.references[field]])
        for entity, field in _fields_that("clear", entities)
        if (ids := find_dependants(entity, field, doomed))
    ]


def describe_effects(
    others: Doomed, clearings: Sequence[Clearing], entities: Sequence[Entity[Any]]
) -> dict[str, object]:
    """For a delete's result. `others` are the records that went with the one that was named."""
    also_deleted = [
        {"entity": entity.name, **_summarize(sorted(ids))}
        for entity in entities
        if (ids := others.get(entity.name))
    ]
    cleared = [
        {"entity": each.entity.name, **_summarize(each.ids), "field": each.field}
        for each in clearings
    ]
    effects = {"also_deleted": also_deleted, "cleared": cleared}
    return {key: effect for key, effect in effects.items() if effect}


def _summarize(ids: list[int]) -> dict[str, object]:
    return {"count": len(ids), "ids": ids[:MAX_LISTED_IDS]}


def _fields_that(action: str, entities: Sequence[Entity[Any]]) -> list[tuple[Entity[Any], str]]:
    return [
        (entity, field)
        for entity in entities
        for field in entity.on_delete
        if entity.on_delete[field] == action
    ]
