"""The MCP server: the memories as eight tools."""
