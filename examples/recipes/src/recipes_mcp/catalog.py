"""What this server offers, as data."""

from .entity import ID, PAGING, QUERY, Entity
from .mcp.schema import object_of
from .mcp.types import PromptEntry, ResourceEntry, ToolEntry

RECIPE = Entity(
    name="recipe",
    scheme="recipes",
    fields={
        "title": {"type": "string", "maxLength": 200},
        "method": {"type": "string", "maxLength": 16000},
        "servings": {"type": "integer", "minimum": 1, "maximum": 50, "default": 2},
        "tags": {"type": "array", "items": {"type": "string", "maxLength": 100}, "maxItems": 50},
        "status": {"type": "string", "enum": ["draft", "tested", "published"], "default": "draft"},
    },
    required=["title"],
    search=["title", "method"],
    filters=["tags", "status"],
    label="title",
    transitions={
        "status": {"draft": ["tested"], "tested": ["draft", "published"], "published": []},
    },
)

RATING = Entity(
    name="rating",
    scheme="ratings",
    fields={
        "recipe_id": {
            "type": "integer",
            "description": "The id of its recipe",
            "minimum": 1,
            "maximum": 9007199254740991,
        },
        "stars": {"type": "integer", "minimum": 1, "maximum": 5},
    },
    required=["recipe_id", "stars"],
    search=[],
    filters=["recipe_id"],
    references={"recipe_id": "recipe"},
)

ENTITIES = [RECIPE, RATING]

READ_ONLY = {
    "readOnlyHint": True,
    "destructiveHint": False,
    "idempotentHint": True,
    "openWorldHint": False,
}
ADDITIVE = {
    "readOnlyHint": False,
    "destructiveHint": False,
    "idempotentHint": False,
    "openWorldHint": False,
}
DESTRUCTIVE_IDEMPOTENT = {
    "readOnlyHint": False,
    "destructiveHint": True,
    "idempotentHint": True,
    "openWorldHint": False,
}

TOOLS = {
    "recipes_list": ToolEntry(
        title="List recipes",
        description="List recipes, newest first. Use it to browse or to filter by tags or status.",
        annotations=READ_ONLY,
        input_schema=object_of(RECIPE.filter_fields() | PAGING),
        output_schema=RECIPE.page_schema(),
    ),
    "recipes_get": ToolEntry(
        title="Get recipe",
        description="Get one recipe. Use it when you know the id.",
        annotations=READ_ONLY,
        input_schema=object_of(ID, ["id"]),
        output_schema=RECIPE.record_schema(),
    ),
    "recipes_search": ToolEntry(
        title="Search recipes",
        description="Find recipes by words in their title or method. Use it when you have no id.",
        annotations=READ_ONLY,
        input_schema=object_of(QUERY | PAGING, ["query"]),
        output_schema=RECIPE.page_schema(),
    ),
    "recipes_create": ToolEntry(
        title="Create recipe",
        description="Save a new recipe. Use it once for each: a repeat makes a second one.",
        annotations=ADDITIVE,
        input_schema=object_of(RECIPE.draft_fields(), ["title"]),
        output_schema=RECIPE.record_schema(),
    ),
    "recipes_update": ToolEntry(
        title="Update recipe",
        description="Change one recipe. Use it to replace or clear fields; the rest are kept.",
        annotations=DESTRUCTIVE_IDEMPOTENT,
        input_schema=object_of(ID | RECIPE.change_fields(), ["id"]),
        output_schema=RECIPE.record_schema(),
    ),
    "recipes_transition": ToolEntry(
        title="Change recipe status",
        description=(
            "Use it to move one recipe to another status. Allowed: draft to tested; tested to "
            "draft or published."
        ),
        annotations=DESTRUCTIVE_IDEMPOTENT,
        input_schema=object_of(ID | RECIPE.state_fields(), ["id", "status"]),
        output_schema=RECIPE.record_schema(),
    ),
    "ratings_list": ToolEntry(
        title="List ratings",
        description="List ratings, newest first. Use it to browse or to filter by recipe_id.",
        annotations=READ_ONLY,
        input_schema=object_of(RATING.filter_fields() | PAGING),
        output_schema=RATING.page_schema(),
    ),
    "ratings_get": ToolEntry(
        title="Get rating",
        description="Get one rating. Use it when you know the id.",
        annotations=READ_ONLY,
        input_schema=object_of(ID, ["id"]),
        output_schema=RATING.record_schema(),
    ),
    "ratings_create": ToolEntry(
        title="Create rating",
        description="Save a new rating. Use it once for each: a repeat makes a second one.",
        annotations=ADDITIVE,
        input_schema=object_of(RATING.draft_fields(), ["recipe_id", "stars"]),
        output_schema=RATING.record_schema(),
    ),
    "ratings_update": ToolEntry(
        title="Update rating",
        description="Change one rating. Use it to replace or clear fields; the rest are kept.",
        annotations=DESTRUCTIVE_IDEMPOTENT,
        input_schema=object_of(ID | RATING.change_fields(), ["id"]),
        output_schema=RATING.record_schema(),
    ),
}

RESOURCES = {
    "recipes": ResourceEntry(
        uri="recipes://{id}",
        title="Recipe",
        description="One recipe, whole, as JSON",
        mime_type="application/json",
    ),
    "ratings": ResourceEntry(
        uri="ratings://{id}",
        title="Rating",
        description="One rating, whole, as JSON",
        mime_type="application/json",
    ),
}

PROMPTS = {
    "scale_recipe": PromptEntry(
        title="Scale recipe",
        description="Rewrite a recipe for another number of people",
        arguments={
            "recipe_id": {"description": "The id of the recipe", "required": True},
            "people": {"description": "How many will eat", "required": True},
        },
    ),
}
