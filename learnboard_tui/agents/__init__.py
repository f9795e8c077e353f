"""How agents reach learnboard: hooks, their installation, and the MCP server."""
