"""One entity's records, with the rules that hold whichever database keeps them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Unpack, cast

from ..mcp import Page, Refusal, Stop, current_context
from . import notices, reads, rows
from .cascades import describe_effects, find_clearings, find_doomed
from .database import atomic
from .entity import Entity, Fields, Record
from .ids import not_found, parse_cursor
from .layout import Reference, changed_by_newer_version, check_against_layout, references_in
from .query.schemas import Query, QueryResult
from .references import check_targets, refuse_to_orphan
from .results import refuse_cut_values, to_page
from .search import words_of
from .text_rules import check_text_rules
from .unique import refuse_duplicates
from .values import check_decimal_bounds, from_stored_fields, to_stored_fields


@dataclass
class Store:
    entities: Sequence[Entity[Any]]
    references_at_start: set[Reference]


class Table(Generic[Record]):
    """A method that takes an id refuses one that is not there.

    Each write is a transaction, or a part of the one that is under way. The values that it is given
    are not checked against their schemas: the tool's `input_schema` does that.
    """

    def __init__(self, entity: Entity[Record], store: Store) -> None:
        self.entity = entity
        self._store = store

    def get(self, id: int) -> Record:
        record = reads.select_record(self.entity, id)
        if record is None:
            raise not_found(self.entity.name, id)
        return cast(Record, from_stored_fields(self.entity, record))

    def list(self, filters: Fields, limit: int, cursor: str | None = None) -> Page[Record]:
        """Newest first. Pass a page's `nextCursor` to get the next one."""
        filters = to_stored_fields(self.entity, filters)
        # One more than the limit shows whether there is another page.
        records = reads.select_matching(self.entity, filters, parse_cursor(cursor), limit + 1)
        records = (from_stored_fields(self.entity, record) for record in records)
        return to_page(self.entity, records, limit)

    def search(self, query: str, limit: int, cursor: str | None = None) -> Page[Record]:
        """As `list`, for the records whose searched fields hold every word of the query."""
        words = words_of(query)
        records = reads.select_containing(self.entity, words, parse_cursor(cursor), limit + 1)
        records = (from_stored_fields(self.entity, record) for record in records)
        return to_page(self.entity, records, limit)

    def query(self, **query: Unpack[Query]) -> QueryResult:
        """Filters, sorts and groups by any field. It takes what the query tool takes."""
        # A host waits for the start, so this is loaded when it is needed.
        from .query.run import run_query

        return run_query(self.entity, query)

    def ids_starting_with(self, digits: str, limit: int) -> Sequence[int]:
        return reads.select_ids(self.entity, digits, limit)

    @atomic
    def create(self, fields: Fields) -> Record:
        layout = rows.lock_layout(self.entity.name)
        given = {name: fields[name] for name in self.entity.fields if name in fields}
        # Where nobody is calling, as in a script, the given values stay.
        if self.entity.filled_with_caller and (context := current_context()):
            given |= dict.fromkeys(self.entity.filled_with_caller, context.caller.id)
        # A newer version may have added fields with defaults, or required ones.
        unset = dict.fromkeys(layout["required"])
        known = to_stored_fields(self.entity, self.entity.defaults() | given)
        values = unset | layout["defaults"] | known
        check_against_layout(self.entity, values, layout)
        check_decimal_bounds(self.entity, values)
        check_text_rules(self.entity, values)
        check_targets(self.entity, values)
        refuse_duplicates(self.entity.name, values, layout)

        id = rows.insert_row(self.entity.name, values, layout)
        notices.announce(self.entity.name, id, is_list_changed=True)
        return self.get(id)

    @atomic
    def update(
        self, id: int, change: Fields | Callable[[Record], Fields], clear: Sequence[str] = ()
    ) -> Record:
        """Sets the fields in `change`, and empties those named in `clear`.

        `change` may be a function of the record. Nobody else can write the record between that
        function seeing it and its result being stored.
        """
        layout = rows.lock_layout(self.entity.name)
        rows.lock_row(self.entity.name, id, to="update")
        record = self.get(id)
        wanted = to_stored_fields(self.entity, change(record) if callable(change) else change)
        changes = _differences(to_stored_fields(self.entity, record), wanted, clear)
        if not changes:
            return record

        refuse_cut_values(self.entity, record, changes)
        check_against_layout(self.entity, changes, layout)
        check_decimal_bounds(self.entity, changes)
        check_text_rules(self.entity, changes)
        check_targets(self.entity, changes)
        refuse_duplicates(self.entity.name, changes, layout, id)

        rows.update_row(self.entity.name, id, changes, layout)
        notices.announce(self.entity.name, id, is_list_changed=self.entity.label in changes)
        return self.get(id)

    @atomic
    def delete(self, id: int) -> dict[str, object]:
        """Deletes or changes the records that refer to this one, and says which, or refuses."""
        if not rows.lock_row(self.entity.name, id, to="delete"):
            raise not_found(self.entity.name, id)
        entities = self._store.entities
        doomed = find_doomed(self.entity.name, id, entities)
        for name in doomed:
            self._refuse_unknown_references(name)
        refuse_to_orphan(self.entity.name, id, doomed, entities)

        clearings = find_clearings(doomed, entities)
        for clearing in clearings:
            for other_id in clearing.ids:
                Table(clearing.entity, self._store).update(other_id, clearing.change)
        for name, ids in doomed.items():
            for doomed_id in ids:
                rows.delete_row(name, doomed_id)
                notices.announce(name, doomed_id, is_list_changed=True)

        others = {**doomed, self.entity.name: doomed[self.entity.name] - {id}}
        return {"id": id, "deleted": True, **describe_effects(others, clearings, entities)}

    def watch(self, id: int, changed: Callable[[], None]) -> Stop:
        """Reports each change that any process makes to the record."""
        return notices.watch_record(self.entity.name, id, changed)

    def watch_list(self, changed: Callable[[], None]) -> Stop:
        """Reports each record that any process adds, removes or gives another label."""
        return notices.watch_list(self.entity.name, changed)

    def _refuse_unknown_references(self, entity_name: str) -> None:
        """This server would not see records that refer to the entity by a newer field."""
        for reference in references_in(rows.stored_layouts()) - self._store.references_at_start:
            if reference.target == entity_name:
                raise changed_by_newer_version(reference.entity, reference.field)


def _differences(record: Fields, changes: Fields, clear: Sequence[str]) -> dict[str, Any]:
    """The fields whose values differ after the changes. A cleared one is None."""
    for name in clear:
        if name in changes:
            raise Refusal(f"{name} is both given and named in clear. Choose one.")
    wanted = {**changes, **dict.fromkeys(clear)}
    return {name: value for name, value in wanted.items() if value != record.get(name)}
