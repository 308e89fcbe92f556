"""Streamable HTTP: what stands between the network and FastMCP."""
