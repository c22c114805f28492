"""`twite shard`: spreading a site's tweets over a Citus cluster."""
