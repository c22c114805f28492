from tests.scale.opensearch import opensearch, opensearch_engine  # noqa: F401
