# Prometheus alert rules. docs/operations.md explains the metrics, and what to do about each alert.
# Every host reports the same outbox, so those figures are taken with max, never added up.
groups:
  - name: twite
    rules:
      - alert: TweetUndelivered
        expr: max(twite_fanout_lag_seconds) > 30
        labels: {severity: page}
        annotations:
          summary: A tweet is undelivered after 30 s. Check the relay, the broker and the workers.

      - alert: EventsBehind
        expr: max(twite_outbox_lag_seconds{queue="events"}) > 60
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Notifications, search and mail are over a minute behind. Add workers.

      - alert: SlowQueueBehind
        expr: max by (queue) (twite_outbox_lag_seconds{queue!="events"}) > 900
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The {{ $labels.queue }} queue is over 15 minutes behind. Check its workers.

      - alert: JobsParked
        expr: max by (queue) (twite_outbox_parked) > 0
        labels: {severity: ticket}
        annotations:
          summary: Jobs in the {{ $labels.queue }} queue kept failing. Run `twite outbox`.

      - alert: WebDown
        expr: up{job="twite"} == 0 or absent(up{job="twite"})
        for: 1m
        labels: {severity: page}
        annotations:
          summary: A web host cannot be scraped. Check the host, and the metrics token.

      - alert: PostgresDown
        expr: twite_postgres_up == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from Postgres."

      - alert: BreakerOpen
        expr: max by (server) (twite_breaker_open) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: The {{ $labels.server }} server is bypassed, and Postgres carries its load.

      - alert: CacheNotInUse
        expr: min(twite_cache_live) == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No cache generation can begin. Redis is away or full. Run `twite doctor`.

      - alert: RegionBehind
        expr: |
          max by (region) (twite_region_silent_seconds) > 10
            or max by (region) (twite_region_lag_seconds) > 10
        labels: {severity: page}
        annotations:
          summary: The region {{ $labels.region }} is cut off or behind. Run `twite doctor` there.

      - alert: ManyErrors
        expr: |
          sum(rate(twite_responses_total{status=~"5..", route!="/readyz"}[5m]))
            / sum(rate(twite_responses_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.01
        for: 5m
        labels: {severity: page}
        annotations:
          summary: Over 1% of requests fail. The log has each under its request id.

      - alert: HomeSlow
        expr: |
          histogram_quantile(0.99, sum by (le) (
            rate(twite_request_duration_seconds_bucket{route=~".*/timelines?/home"}[5m])
          )) > 0.5
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One home read in a hundred takes over 0.5 s.

      - alert: CacheMissing
        expr: |
          sum(rate(twite_cache_lookups_total{result="miss"}[10m]))
            / (sum(rate(twite_cache_lookups_total[10m])) > 100) > 0.5
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: Over half of the lookups miss the cache. Give Redis more memory.

      - alert: DiskLow
        expr: twite_disk_free_bytes < 0.1 * twite_disk_size_bytes
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: The {{ $labels.disk }} disk is over 90% full. Free some space, or enlarge it.

      - alert: DiskAlmostFull
        expr: |
          twite_disk_free_bytes < clamp_max(0.3 * twite_disk_size_bytes, 1e9)
            or (predict_linear(twite_disk_free_bytes[1h], 4 * 3600) < 0
              and twite_disk_free_bytes < 0.3 * twite_disk_size_bytes)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: The {{ $labels.disk }} disk is about to fill, and writes will then get 503.

      - alert: BackupFailed
        expr: max(twite_backup_failed) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The last backup failed or was killed. Run `twite backup` to see why.

      - alert: BackupOverdue
        expr: time() - max(twite_backup_last_success_timestamp_seconds) > 26 * 3600
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: No backup has succeeded for 26 hours. Check its timer.

      - alert: MailStuck
        expr: max(twite_mail_stuck) > 0
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The mail server is away or refuses Twite. Run `twite doctor`.

      - alert: StreamsBehind
        expr: twite_stream_up == 0 or twite_stream_lag_seconds > 10
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: A host's streams are down or behind. Read its stream log.
