# promtool test rules deploy/alerts.test.yml
# Each alert is silent at one time, and fires at a later one.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - name: a tweet that waits 31 s, seen by two hosts, alerts once
    interval: 1m
    input_series:
      - series: twite_fanout_lag_seconds{instance="a"}
        values: 0 30 31
      - series: twite_fanout_lag_seconds{instance="b"}
        values: 0 30 31
      - series: twite_outbox_lag_seconds{queue="fanout", instance="a"}
        values: 99x2
    alert_rule_test:
      - {alertname: TweetUndelivered, eval_time: 1m}
      - alertname: TweetUndelivered
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: A tweet is undelivered after 30 s. Check the relay, the broker and the workers.

  - name: events that stay behind
    interval: 1m
    input_series:
      - series: twite_outbox_lag_seconds{queue="events"}
        values: 60 61x3
    alert_rule_test:
      - {alertname: EventsBehind, eval_time: 2m}
      - alertname: EventsBehind
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Notifications, search and mail are over a minute behind. Add workers.

  - name: a video may take minutes, but not a quarter of an hour
    interval: 1m
    input_series:
      - series: twite_outbox_lag_seconds{queue="media"}
        values: 900x9 901x9
    alert_rule_test:
      - {alertname: SlowQueueBehind, eval_time: 14m}
      - alertname: SlowQueueBehind
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: ticket, queue: media}
            exp_annotations:
              summary: The media queue is over 15 minutes behind. Check its workers.

  - name: a parked job
    interval: 1m
    input_series:
      - series: twite_outbox_parked{queue="events"}
        values: 0 1
    alert_rule_test:
      - {alertname: JobsParked, eval_time: 0m}
      - alertname: JobsParked
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: ticket, queue: events}
            exp_annotations:
              summary: Jobs in the events queue kept failing. Run `twite outbox`.

  - name: a host that stops answering
    interval: 1m
    input_series:
      - series: up{job="twite", instance="a"}
        values: 1 0 1 0 0
    alert_rule_test:
      - {alertname: WebDown, eval_time: 3m}
      - alertname: WebDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: page, job: twite, instance: a}
            exp_annotations:
              summary: A web host cannot be scraped. Check the host, and the metrics token.

  - name: no host at all
    interval: 1m
    input_series:
      - series: up{job="other"}
        values: 1x2
    alert_rule_test:
      - {alertname: WebDown, eval_time: 0m}
      - alertname: WebDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: page, job: twite}
            exp_annotations:
              summary: A web host cannot be scraped. Check the host, and the metrics token.

  - name: Postgres away for more than a blip
    interval: 1m
    input_series:
      - series: twite_postgres_up{instance="a"}
        values: 1 0 1 0 0
    alert_rule_test:
      - {alertname: PostgresDown, eval_time: 3m}
      - alertname: PostgresDown
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: page, instance: a}
            exp_annotations:
              summary: a gets no answer from Postgres.

  - name: one host's breaker stays open
    interval: 1m
    input_series:
      - series: twite_breaker_open{server="cache", instance="a"}
        values: 0x3
      - series: twite_breaker_open{server="cache", instance="b"}
        values: 0 2x2
    alert_rule_test:
      - {alertname: BreakerOpen, eval_time: 2m}
      - alertname: BreakerOpen
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: page, server: cache}
            exp_annotations:
              summary: The cache server is bypassed, and Postgres carries its load.

  - name: a generation that is retired and not replaced
    interval: 1m
    input_series:
      - series: twite_cache_live
        values: 0 1 0 0 0
    alert_rule_test:
      - {alertname: CacheNotInUse, eval_time: 3m}
      - alertname: CacheNotInUse
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: No cache generation can begin. Redis is away or full. Run `twite doctor`.

  - name: errors count against real requests, not probes
    interval: 1m
    input_series:
      - series: twite_responses_total{route="/v1/tweets", status="201"}
        values: 0+1000x30
      - series: twite_responses_total{route="/v1/tweets", status="503"}
        values: 0+5x15 125+50x14
      - series: twite_responses_total{route="/readyz", status="200"}
        values: 0+9000x30
    alert_rule_test:
      - {alertname: ManyErrors, eval_time: 15m}
      - alertname: ManyErrors
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations:
              summary: Over 1% of requests fail. The log has each under its request id.

  - name: a home whose tail grows
    interval: 1m
    input_series:
      - series: twite_request_duration_seconds_bucket{route="/v1/timeline/home", le="0.5"}
        values: 0+100x15 1590+90x19
      - series: twite_request_duration_seconds_bucket{route="/v1/timeline/home", le="1.0"}
        values: 0+100x35
      - series: twite_request_duration_seconds_bucket{route="/v1/timeline/home", le="+Inf"}
        values: 0+100x35
    alert_rule_test:
      - {alertname: HomeSlow, eval_time: 15m}
      - alertname: HomeSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: One home read in a hundred takes over 0.5 s.

  - name: misses matter only on a busy site
    interval: 1m
    input_series:
      - series: twite_cache_lookups_total{result="hit"}
        values: 0+1x60
      - series: twite_cache_lookups_total{result="miss"}
        values: 0+60x29 60000+60000x30
    alert_rule_test:
      - {alertname: CacheMissing, eval_time: 29m}
      - alertname: CacheMissing
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: Over half of the lookups miss the cache. Give Redis more memory.
