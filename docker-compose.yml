# docs/running.md shows how to make the .env file that holds the three secrets.
name: twite

# Docker's default keeps every line for good.
x-logging: &logging
  driver: local
  options: {max-size: 50m, max-file: "2"}

x-twite: &twite
  build: .
  init: true
  restart: unless-stopped
  logging: *logging
  volumes: ["data:/home/twite/data"]
  environment:
    TWITE_DATA_DIR: /home/twite/data
    # `twite backup` downloads pg_dump, once.
    TWITE_CACHE_DIR: /home/twite/data/programs
    TWITE_LOG_FORMAT: ${TWITE_LOG_FORMAT:-json}
    DATABASE_URL: postgresql://twite:${POSTGRES_PASSWORD:?set it in .env}@postgres:5432/twite
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@cache:6379/0
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?set it in .env}@broker:6379/0
    TWITE_SECRET_KEY: ${TWITE_SECRET_KEY:?set it in .env}
    TWITE_BASE_URL: ${TWITE_BASE_URL:-http://127.0.0.1:${TWITE_PORT:-8000}}
    # These pass through if they are set.
    TWITE_CELEBRITY_THRESHOLD:
    TWITE_CONDA_CHANNEL:
    TWITE_FOLLOW_LIMIT:
    TWITE_MAX_TWEET_LENGTH:
    TWITE_PROCESS_CACHE_MB:
    TWITE_LEASE_DATABASE_URL:
    TWITE_MAIL_FROM:
    TWITE_MEDIA_URL:
    TWITE_METRICS_TOKEN:
    TWITE_OIDC_CLIENT_ID:
    TWITE_OIDC_CLIENT_SECRET:
    TWITE_OIDC_ISSUER:
    TWITE_OIDC_NAME:
    TWITE_OPENSEARCH_ALIAS:
    TWITE_OPENSEARCH_URL:
    TWITE_PRIVATE_TARGETS:
    TWITE_RATE_LIMITS:
    TWITE_REDIS_CLUSTER:
    TWITE_REGION:
    TWITE_REGION_PRIMARY_DATABASE_URL:
    TWITE_REGION_PRIMARY_URL:
    TWITE_REPLICA_URLS:
    TWITE_S3_ACCESS_KEY:
    TWITE_S3_BUCKET:
    TWITE_S3_ENDPOINT:
    TWITE_S3_PUBLIC_BUCKET:
    TWITE_S3_REGION:
    TWITE_S3_SECRET_KEY:
    TWITE_SEARCH_ENGINE:
    TWITE_SIGNUP:
    TWITE_SMTP_URL:
    TWITE_STAFF_OTP:
    TWITE_TRUSTED_PROXIES:
    TWITE_WORKER_HOSTS:
  depends_on:
    migrate: {condition: service_completed_successfully}
    broker: {condition: service_healthy}

# The relay touches this file while Postgres answers it, and a worker while it has the broker.
x-heartbeat: &heartbeat
  test: [CMD-SHELL, 'test $$(( $$(date +%s) - $$(stat -c %Y "$$TWITE_HEARTBEAT_FILE") )) -lt 15']
  interval: 10s
  start_period: 30s

x-redis: &redis
  image: redis:8
  restart: unless-stopped
  logging: *logging
  user: redis
  environment:
    REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
  # The password goes in on standard input, because anyone can read a process's arguments.
  command:
    - sh
    - -c
    - |
      exec redis-server /etc/redis.conf - <<END
      requirepass $$REDISCLI_AUTH
      END
  healthcheck:
    test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
    interval: 5s

services:
  proxy:
    image: nginx:1.30
    restart: unless-stopped
    user: "1000:1000"  # The Dockerfile's `twite`, who owns the web server's sockets.
    ports: ["127.0.0.1:${TWITE_PORT:-8000}:8000"]
    ulimits: {nofile: 65536}
    volumes:
      - data:/data
      - ./twitter/stack/nginx.conf:/etc/twite.conf:ro
    logging: *logging
    # The files that `twite up` writes in twitter/stack/proxy.py.
    entrypoint:
      - sh
      - -ec
      - |
        cd /data/proxy
        rm -f files.sock
        cat /etc/twite.conf > nginx.conf
        echo 'events { worker_connections 32768; }' > process.conf
        echo 'listen 8000 backlog=1024 sndbuf=192k;' > listen.conf
        for n in $$(seq ${WEB_PROCESSES:-2}); do
          echo "server unix:web/$$((n - 1)).sock max_fails=0;"
        done > servers.conf
        echo 'proxy_ssl_verify on; proxy_ssl_verify_depth 5;
          proxy_ssl_trusted_certificate /etc/ssl/certs/ca-certificates.crt;' > tls.conf
        exec nginx -p ./ -e stderr -c nginx.conf
    depends_on:
      web: {condition: service_healthy, restart: true}
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:8000/healthz"]
      interval: 10s
      timeout: 5s

  web:
    <<: *twite
    working_dir: /home/twite/data
    command: python -P -m twitter.web --processes=${WEB_PROCESSES:-2}
    stop_grace_period: 70s
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, socket
          web = http.client.HTTPConnection("localhost")
          web.sock = socket.socket(socket.AF_UNIX)
          web.sock.connect("proxy/web/0.sock")
          web.request("GET", "/healthz")
          assert web.getresponse().status == 200
      interval: 10s
      timeout: 5s
      start_period: 30s

  stream:
    <<: *twite
    working_dir: /home/twite/data
    command: twite stream
    ulimits: {nofile: 65536}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import http.client, socket
          stream = http.client.HTTPConnection("localhost")
          stream.sock = socket.socket(socket.AF_UNIX)
          stream.sock.connect("proxy/stream.sock")
          stream.request("GET", "/.twite/stats")
          assert stream.getresponse().status == 200
      interval: 10s
      timeout: 5s
      start_period: 30s

  relay:
    <<: *twite
    command: twite relay
    healthcheck: *heartbeat

  worker:
    <<: *twite
    command: >-
      celery --app=twitter.celery --quiet worker --queues=events,fanout --pool=prefork
      --concurrency=2 --without-gossip --without-mingle --without-heartbeat
    healthcheck: *heartbeat
    stop_grace_period: 70s

  media:
    <<: *twite
    command: >-
      celery --app=twitter.celery --quiet worker --queues=media --pool=prefork --concurrency=2
      --prefetch-multiplier=1 --without-gossip --without-mingle --without-heartbeat
    healthcheck: *heartbeat

  # For OpenSearch and a public bucket: `docker compose --profile engines up`.
  outward:
    <<: *twite
    profiles: [engines]
    command: >-
      celery --app=twitter.celery --quiet worker --queues=search,cdn --pool=prefork
      --concurrency=2 --without-gossip --without-mingle --without-heartbeat
    healthcheck: *heartbeat

  migrate:
    <<: *twite
    command: [sh, -c, "twite migrate --no-input && twite reclassify"]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
      cache: {condition: service_healthy}

  postgres:
    image: postgres:17
    restart: unless-stopped
    logging: *logging
    command: postgres -c jit=off -c max_connections=200 -c idle_in_transaction_session_timeout=20s
    shm_size: 256mb
    environment:
      POSTGRES_USER: twite
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_INITDB_ARGS: >-
        --auth-host=scram-sha-256 --encoding=UTF8 --locale=C
        --locale-provider=builtin --builtin-locale=C.UTF-8
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=twite]
      interval: 5s
      start_period: 60s

  cache:
    <<: *redis
    volumes: ["./twitter/stack/redis-cache.conf:/etc/redis.conf:ro"]

  broker:
    <<: *redis
    volumes: ["./twitter/stack/redis-broker.conf:/etc/redis.conf:ro"]

volumes:
  data:
  postgres:
