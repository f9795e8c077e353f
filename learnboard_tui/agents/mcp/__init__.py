"""The MCP server: the three memories as eight tools."""
