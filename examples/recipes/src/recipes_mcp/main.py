"""Joins each entry of the catalog to its logic."""

from . import __version__, custom
from . import recipes as logic
from .catalog import PROMPTS, RESOURCES, TOOLS
from .mcp.types import Prompt, Server, Tool
from .resources import complete_id, record_resource

server = Server(
    name="recipes",
    version=__version__,
    instructions="The family's recipes",
    tools={
        "recipes_list": Tool(TOOLS["recipes_list"], logic.list_recipes),
        "recipes_get": Tool(TOOLS["recipes_get"], logic.get_recipe),
        "recipes_search": Tool(TOOLS["recipes_search"], logic.search_recipes),
        "recipes_create": Tool(TOOLS["recipes_create"], logic.create_recipe),
        "recipes_update": Tool(TOOLS["recipes_update"], logic.update_recipe),
        "recipes_transition": Tool(TOOLS["recipes_transition"], logic.transition_recipe),
        "ratings_list": Tool(TOOLS["ratings_list"], logic.list_ratings),
        "ratings_get": Tool(TOOLS["ratings_get"], logic.get_rating),
        "ratings_create": Tool(TOOLS["ratings_create"], logic.create_rating),
        "ratings_update": Tool(TOOLS["ratings_update"], logic.update_rating),
        **custom.tools,
    },
    resources={
        "recipes": record_resource(RESOURCES["recipes"], logic.recipe_table),
        "ratings": record_resource(RESOURCES["ratings"], logic.rating_table),
        **custom.resources,
    },
    prompts={
        "scale_recipe": Prompt(
            PROMPTS["scale_recipe"],
            logic.scale_recipe_prompt,
            complete={"recipe_id": complete_id(logic.recipe_table)},
        ),
        **custom.prompts,
    },
)
