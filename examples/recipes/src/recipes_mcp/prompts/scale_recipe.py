from typing import Annotated

from ..entities import RECIPE
from ..mcp import Content, prompt, text_block
from ..store import complete_id, embed_record, open_table

recipe_table = open_table(RECIPE)


@prompt(
    title="Scale recipe",
    description="Rewrite a recipe for another number of people",
    complete={"recipe_id": complete_id(recipe_table)},
)
def scale_recipe(
    recipe_id: Annotated[str, "The id of the recipe"],
    people: Annotated[str, "How many will eat"],
) -> list[Content]:
    text = f"Rewrite this recipe for {people} people."
    return [embed_record(recipe_table, recipe_id), text_block(text)]
