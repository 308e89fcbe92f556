"""A delete, and what it does to the records that refer to it, by their entities' `on_delete`."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..mcp import Refusal
from .entity import Entity
from .ids import not_found
from .layout import changed_by_newer_version, references_in
from .table import Table

MAX_LISTED_IDS = 50
NAMED_DEPENDANTS = 10

IdsByEntity = Mapping[str, set[int]]


class Clearing(NamedTuple):
    """The records that lose a reference in one field."""

    entity: Entity[Any]
    field: str
    ids: list[int]


class Deletion:
    """Making one finds and locks all that it affects, or refuses. It needs a transaction."""

    def __init__(self, table: Table[Any], id: int) -> None:
        self._store, self._rows = table.store, table.store.engine.rows
        self._name, self._id = table.entity.name, id
        table.lock_layout()
        if not self._rows.lock(self._name, id, to="delete"):
            raise not_found(self._name, id)

        self._doomed = self._find_doomed()
        self._refuse_unknown_references()
        self._refuse_to_orphan()
        self._clearings = [
            Clearing(entity, field, ids)
            for entity, field in self._fields_that("clear")
            if (ids := self._find_dependants(entity, field, self._doomed))
        ]

    def affected(self) -> IdsByEntity:
        """The records that it removes or changes."""
        affected = {name: set(ids) for name, ids in self._doomed.items()}
        for entity, _, ids in self._clearings:
            affected.setdefault(entity.name, set()).update(ids)
        return affected

    def effects(self) -> dict[str, list[dict[str, Any]]]:
        """What it does beyond the record that was named."""
        others = {**self._doomed, self._name: self._doomed[self._name] - {self._id}}
        also_deleted = [
            {"entity": name, **_summarize(sorted(ids))}
            for name in self._store.entities
            if (ids := others.get(name))
        ]
        cleared = [
            {"entity": entity.name, **_summarize(ids), "field": field}
            for entity, field, ids in self._clearings
        ]
        effects = {"also_deleted": also_deleted, "cleared": cleared}
        return {key: effect for key, effect in effects.items() if effect}

    def carry_out(self) -> dict[str, object]:
        # All that may refuse comes first, since the transaction around this one may go on.
        layouts = {
            name: Table(self._store.entities[name], self._store).lock_layout()
            for name in self.affected()
        }
        for entity, field, ids in self._clearings:
            layout = layouts[entity.name]
            lost = set(map(str, self._doomed[entity.references[field]]))
            for id, values in self._rows.values_of(entity.name, ids, [field], layout).items():
                is_list = entity.is_reference_list(field)
                kept = [each for each in values[field] if each not in lost] if is_list else None
                self._rows.update(entity, id, {field: kept}, layout)
        for name, doomed_ids in self._doomed.items():
            for id in sorted(doomed_ids):
                self._rows.delete(name, id)
        return {"id": self._id, "deleted": True, **self.effects()}

    def _find_doomed(self) -> IdsByEntity:
        """The record, and all that go with it. References may form a circle."""
        doomed = {self._name: {self._id}}
        unvisited: list[IdsByEntity] = [{self._name: {self._id}}]
        while unvisited:
            targets = unvisited.pop()
            for entity, field in self._fields_that("cascade"):
                dependants = set(self._find_dependants(entity, field, targets))
                if new_ids := dependants.difference(doomed.get(entity.name, ())):
                    doomed.setdefault(entity.name, set()).update(new_ids)
                    unvisited.append({entity.name: new_ids})
        return doomed

    def _refuse_unknown_references(self) -> None:
        """This server would miss a newer version's reference, or follow an outdated rule."""
        differing = references_in(self._rows.layouts()) ^ self._store.references_at_start
        for reference in sorted(differing, key=str):
            if reference.target in self._doomed:
                raise changed_by_newer_version(reference.entity, reference.field)

    def _refuse_to_orphan(self) -> None:
        dependants = []
        for entity, field in self._fields_that(None):
            if ids := self._find_dependants(entity, field, self._doomed):
                named = ", ".join(map(str, ids[:NAMED_DEPENDANTS]))
                dependants.append(f"{len(ids)} in {entity.scheme} by {field} (ids {named})")
        if dependants:
            raise Refusal(
                f"Deleting {self._name} {self._id} would orphan {'; '.join(dependants)}. "
                "Delete those first, or point them elsewhere."
            )

    def _find_dependants(self, entity: Entity[Any], field: str, doomed: IdsByEntity) -> list[int]:
        """The records that refer to a doomed one by this field, and would outlive it."""
        referring = {
            id
            for target_id in doomed.get(entity.references[field], ())
            for id in self._rows.lock_referring(entity, field, target_id)
        }
        return sorted(referring.difference(doomed.get(entity.name, ())))

    def _fields_that(self, action: str | None) -> Iterator[tuple[Entity[Any], str]]:
        for entity in self._store.entities.values():
            for field in entity.references:
                if entity.on_delete.get(field) == action:
                    yield entity, field


def _summarize(ids: list[int]) -> dict[str, object]:
    return {"count": len(ids), "ids": ids[:MAX_LISTED_IDS]}
