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

  - name: a region that falls silent, and one whose workers have stopped
    interval: 1m
    input_series:
      - series: twite_region_silent_seconds{region="east"}
        values: 10 11
      - series: twite_region_lag_seconds{region="west"}
        values: 10 11
    alert_rule_test:
      - {alertname: RegionBehind, eval_time: 0m}
      - alertname: RegionBehind
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: page, region: east}
            exp_annotations:
              summary: The region east is cut off or behind. Run `twite doctor` there.
          - exp_labels: {severity: page, region: west}
            exp_annotations:
              summary: The region west is cut off or behind. Run `twite doctor` there.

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

  - name: a disk with under a tenth free
    interval: 1m
    input_series:
      - series: twite_disk_free_bytes{disk="data"}
        values: 11e9x9 9e9x9
      - series: twite_disk_size_bytes{disk="data"}
        values: 100e9x19
    alert_rule_test:
      - {alertname: DiskLow, eval_time: 14m}
      - alertname: DiskLow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: ticket, disk: data}
            exp_annotations:
              summary: The data disk is over 90% full. Free some space, or enlarge it.

  - name: a disk with under a gigabyte free, while uploads still work
    interval: 1m
    input_series:
      - series: twite_disk_free_bytes{disk="data"}
        values: 1.01e9x89 0.99e9x9
      - series: twite_disk_size_bytes{disk="data"}
        values: 100e9x99
    alert_rule_test:
      - {alertname: DiskAlmostFull, eval_time: 90m}
      - alertname: DiskAlmostFull
        eval_time: 91m
        exp_alerts:
          - exp_labels: {severity: page, disk: data}
            exp_annotations:
              summary: The data disk is about to fill, and writes will then get 503.

  - name: a disk that will be full within hours
    interval: 1m
    input_series:
      - series: twite_disk_free_bytes{disk="data"}
        values: 40e9-0.5e9x30
      - series: twite_disk_size_bytes{disk="data"}
        values: 100e9x30
    alert_rule_test:
      - {alertname: DiskAlmostFull, eval_time: 20m}
      - alertname: DiskAlmostFull
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: page, disk: data}
            exp_annotations:
              summary: The data disk is about to fill, and writes will then get 503.

  - name: a backup whose retries fail too
    interval: 1m
    input_series:
      - series: twite_backup_failed
        values: 0 1x5 0 1x20
    alert_rule_test:
      - {alertname: BackupFailed, eval_time: 22m}
      - alertname: BackupFailed
        eval_time: 23m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: The last backup failed or was killed. Run `twite backup` to see why.

  - name: a backup that one host made 27 hours ago, and another never
    interval: 1m
    input_series:
      - series: twite_backup_last_success_timestamp_seconds{instance="a"}
        values: 3600x1700
      - series: twite_backup_last_success_timestamp_seconds{instance="b"}
        values: 0x1700
    alert_rule_test:
      - {alertname: BackupOverdue, eval_time: 28h}
      - alertname: BackupOverdue
        eval_time: 28h5m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: No backup has succeeded for 26 hours. Check its timer.

  - name: letters that the mail server keeps refusing
    interval: 1m
    input_series:
      - series: twite_mail_stuck
        values: 0 2x20
    alert_rule_test:
      - {alertname: MailStuck, eval_time: 15m}
      - alertname: MailStuck
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: ticket}
            exp_annotations:
              summary: The mail server is away or refuses Twite. Run `twite doctor`.

  - name: a stream process that is away, and one that is late
    interval: 1m
    input_series:
      - series: twite_stream_up{instance="a"}
        values: 1 0x5
      - series: twite_stream_lag_seconds{instance="b"}
        values: 0.5 60x5
    alert_rule_test:
      - {alertname: StreamsBehind, eval_time: 2m}
      - alertname: StreamsBehind
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: ticket, instance: a}
            exp_annotations: &behind
              summary: A host's streams are down or behind. Read its stream log.
          - exp_labels: {severity: ticket, instance: b}
            exp_annotations: *behind
