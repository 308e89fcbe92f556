"""The records' types. The catalog has the rules for their values."""

from typing import TypedDict

from .records import Stamps


class RecipeFields(TypedDict, total=False):
    title: str
    method: str
    servings: int
    tags: list[str]
    status: str


class Recipe(RecipeFields, Stamps):
    pass


class RatingFields(TypedDict, total=False):
    recipe_id: int
    stars: int


class Rating(RatingFields, Stamps):
    pass
