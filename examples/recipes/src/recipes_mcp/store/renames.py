"""Makes stored data follow an entity or a field that the spec has renamed.

The store may hold both names, if a server ran without `renamedFrom` or an older one has started
since. Then the one without data is dropped.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from ..mcp import Refusal
from . import alterations
from .database import quote, sql
from .entity import Entity
from .layout import REFERENCE, Layout, list_filters, to_layout, unique_indexes
from .rows import save_layout, stored_layouts


def is_rename_due(entity: Entity[Any], layouts: Mapping[str, Layout]) -> bool:
    stored_fields = layouts[entity.name]["types"] if entity.name in layouts else {}
    has_old_field = any(old in stored_fields for old in entity.renamed_fields.values())
    return entity.renamed_from in layouts or has_old_field


def follow_renames(entities: Sequence[Entity[Any]]) -> None:
    layouts = stored_layouts()
    due = [entity for entity in entities if is_rename_due(entity, layouts)]
    for entity in due:
        if entity.renamed_from and entity.renamed_from in layouts:
            _rename_entity(entity.renamed_from, entity.name)
    for entity in due:
        for new, old in entity.renamed_fields.items():
            _rename_field(entity.name, old, new)


def _rename_entity(old: str, new: str) -> None:
    layouts = stored_layouts()
    if new in layouts and alterations.has_records(new):
        if alterations.has_records(old):
            raise _both_hold_data(old, new)
        alterations.drop_entity(old)
    else:
        if new in layouts:
            alterations.drop_entity(new)
        save_layout(old, _drop_indexes(old, layouts[old]))
        alterations.rename_entity(old, new)

    for name, layout in stored_layouts().items():
        for field, type in layout["types"].items():
            if type.endswith(REFERENCE + old):
                layout["types"][field] = type.removesuffix(old) + new
                save_layout(name, layout)


def _rename_field(entity_name: str, old: str, new: str) -> None:
    layout = stored_layouts()[entity_name]
    if old not in layout["types"]:
        return
    layout = _drop_indexes(entity_name, layout)

    if new in layout["types"] and alterations.has_values(entity_name, new, layout):
        if alterations.has_values(entity_name, old, layout):
            raise _both_hold_data(f"{entity_name}.{old}", f"{entity_name}.{new}")
        layout = _drop_field(entity_name, old, layout)
    else:
        if new in layout["types"]:
            layout = _drop_field(entity_name, new, layout)
        alterations.rename_field(entity_name, old, new)
        layout = _replace_field(layout, old, new)
    save_layout(entity_name, layout)


def _drop_field(entity_name: str, field: str, layout: Layout) -> Layout:
    remaining = _replace_field(layout, field, None)
    if field in layout["search"]:
        alterations.index_text_again(entity_name, field, remaining)
    alterations.drop_field(entity_name, field)
    return remaining


def _drop_indexes(entity_name: str, layout: Layout) -> Layout:
    """Gives the layout without them, so that the migration makes them again under the new names."""
    filter_indexes = [f"{entity_name}.{field}" for field in layout["types"]]
    for index in [*filter_indexes, *unique_indexes(entity_name, layout)]:
        sql(f"DROP INDEX IF EXISTS {quote(index)}")
    return {**layout, "filters": sorted(list_filters(layout)), "unique": []}


def _replace_field(layout: Layout, old: str, new: str | None) -> Layout:
    """Without a new name, the field is left out."""

    def replace_in(part: Any) -> object:
        names = {name: new if name == old else name for name in part}
        kept = {before: after for before, after in names.items() if after}
        if isinstance(part, dict):
            return {after: part[before] for before, after in kept.items()}
        return list(kept.values())

    return to_layout({key: replace_in(part) for key, part in layout.items()})


def _both_hold_data(old: str, new: str) -> Refusal:
    fix = "Nothing was changed. Remove renamedFrom to keep both."
    return Refusal(f"Cannot rename {old} to {new}: both hold data. {fix}")
