"""A second region, which reads from a replica and passes writes on. See docs/regions.md."""
