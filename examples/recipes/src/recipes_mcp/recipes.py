"""What each tool and prompt does. Arguments arrive checked; raise a Refusal to turn a call down."""

from collections.abc import Sequence
from typing import Unpack

from . import catalog, models
from .mcp.types import Content, Page, Refusal, text_block
from .records import Table, abridge
from .resources import embed_record
from .store import open_table

recipe_table: Table[models.Recipe] = open_table(catalog.RECIPE)
rating_table: Table[models.Rating] = open_table(catalog.RATING)


def list_recipes(limit: int, cursor: str | None = None, **filters: object) -> Page[models.Recipe]:
    return recipe_table.list(filters, limit, cursor)


def get_recipe(id: int) -> models.Recipe:
    return abridge(catalog.RECIPE, recipe_table.get(id))


def search_recipes(query: str, limit: int, cursor: str | None = None) -> Page[models.Recipe]:
    return recipe_table.search(query, limit, cursor)


def create_recipe(**fields: Unpack[models.RecipeFields]) -> models.Recipe:
    return abridge(catalog.RECIPE, recipe_table.create(fields))


def update_recipe(
    id: int,
    clear: Sequence[str] = (),
    **fields: Unpack[models.RecipeFields],
) -> models.Recipe:
    return abridge(catalog.RECIPE, recipe_table.update(id, lambda _: fields, clear))


def transition_recipe(id: int, status: str) -> models.Recipe:
    def move(record: models.Recipe) -> models.RecipeFields:
        current = record.get("status", "draft")
        allowed = catalog.RECIPE.transitions["status"][current]
        if status == current or status in allowed:
            return {"status": status}
        advice = f"It can move to: {', '.join(allowed)}." if allowed else "That is final."
        raise Refusal(f"This recipe is {current} and cannot move to {status}. {advice}")

    return abridge(catalog.RECIPE, recipe_table.update(id, move))


def list_ratings(limit: int, cursor: str | None = None, **filters: object) -> Page[models.Rating]:
    return rating_table.list(filters, limit, cursor)


def get_rating(id: int) -> models.Rating:
    return abridge(catalog.RATING, rating_table.get(id))


def create_rating(**fields: Unpack[models.RatingFields]) -> models.Rating:
    return abridge(catalog.RATING, rating_table.create(fields))


def update_rating(
    id: int,
    clear: Sequence[str] = (),
    **fields: Unpack[models.RatingFields],
) -> models.Rating:
    return abridge(catalog.RATING, rating_table.update(id, lambda _: fields, clear))


def scale_recipe_prompt(recipe_id: str, people: str) -> list[Content]:
    text = f"Rewrite this recipe for {people} people."
    return [embed_record(recipe_table, recipe_id), text_block(text)]
