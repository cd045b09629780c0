"""`refscope mcp`: the features as tools of the Model Context Protocol."""
