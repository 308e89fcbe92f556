"""The place for tools written FastMCP's own way. Resources and prompts belong in the catalog.

@app.tool(annotations={"readOnlyHint": True, "openWorldHint": False})
def shout(text: Annotated[str, Field(max_length=200)]) -> str:
    '''Repeat a text in capitals.'''
    return text.upper()
"""

from fastmcp import FastMCP

app = FastMCP(mask_error_details=True)
