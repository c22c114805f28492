"""Finding people and subjects: the directory, suggestions and trends."""
