"""A FastMCP server with one trivial tool."""

from fastmcp import FastMCP

app = FastMCP("trivial")


@app.tool
def double(id: int) -> str:
    return str(id * 2)


# The banner would look for updates on the network.
app.run(show_banner=False)
