# A Citus cluster in place of the one Postgres: see docs/shards.md.
#   docker compose -f docker-compose.yml -f deploy/citus.yml up --detach

x-node: &node
  image: ${CITUS_IMAGE:-citusdata/citus:14.1.0-pg17}
  restart: unless-stopped
  logging:
    driver: local
    options: {max-size: 50m, max-file: "2"}
  command: >-
    postgres -c jit=off -c max_connections=200 -c idle_in_transaction_session_timeout=20s
    -c shared_preload_libraries=citus -c wal_level=logical
  shm_size: 256mb
  environment:
    POSTGRES_USER: twite
    POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}  # For its connections to the other nodes.
    POSTGRES_INITDB_ARGS: >-
      --auth-host=scram-sha-256 --encoding=UTF8 --locale=C
      --locale-provider=builtin --builtin-locale=C.UTF-8
  healthcheck:
    test: [CMD, pg_isready, --host=127.0.0.1, --username=twite]
    interval: 5s
    start_period: 60s

services:
  postgres: *node

  shards1:
    <<: *node
    volumes: ["shards1:/var/lib/postgresql/data"]

  shards2:
    <<: *node
    volumes: ["shards2:/var/lib/postgresql/data"]

volumes:
  shards1:
  shards2:
