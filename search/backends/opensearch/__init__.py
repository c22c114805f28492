"""The second engine. Only `search.engines` imports it, and only if it is configured."""
