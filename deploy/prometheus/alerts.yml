# Every rule groups by job and feed, so an alert follows its feed from one worker to the next.
groups:
  - name: wirecluster
    rules:
      # A dead worker exports nothing, so the feeds of the past day stand for those that should exist.
      - alert: WireclusterFeedHasNoOwner
        expr: |
          max by (job, feed) (max_over_time(wirecluster_feed_owned[1d]))
          unless max by (job, feed) (wirecluster_feed_owned) == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: No worker owns the feed {{ $labels.feed }}.
          description: >-
            Its input waits in Redis. Check that a worker with this feed is running and can reach Redis.

      - alert: WireclusterNoWorkers
        expr: absent(wirecluster_feed_owned)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus sees no wirecluster worker.
          description: >-
            Start a worker, or mend the scrape. From another host, a worker needs --metrics 0.0.0.0:9464.

      # Nothing waits in an idle feed, and one that is only behind still publishes.
      - alert: WireclusterFeedStalled
        expr: |
          time() - max by (job, feed) (wirecluster_oldest_waiting_timestamp_seconds > 0) > 300
          unless sum by (job, feed) (increase(wirecluster_windows_total[5m])) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: The feed {{ $labels.feed }} has input waiting and publishes nothing.
          description: >-
            Read its owner's log. Redis may be full, or the clustering process may keep failing.

      - alert: WireclusterBacklogGrowing
        expr: |
          max by (job, feed) (wirecluster_backlog_documents) > 5000
          and max by (job, feed) (wirecluster_backlog_documents)
            > max by (job, feed) (wirecluster_backlog_documents offset 5m)
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The feed {{ $labels.feed }} receives documents faster than it clusters them.
          description: >-
            Give its owner more cores, add workers if it owns several feeds, or split the feed.

      - alert: WireclusterPublishingSlow
        expr: |
          histogram_quantile(0.95,
            sum by (job, feed, le) (rate(wirecluster_publish_delay_seconds_bucket[5m]))) > 30
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Documents of the feed {{ $labels.feed }} take over 30 seconds to reach a window.
          description: >-
            Look for a backlog or a slow stage on the dashboard. Add cores, or lower --window.

      # In this rule and those like it, the second half sees a counter that had risen before its first scrape.
      - alert: WireclusterDocumentsRejected
        expr: |
          sum by (job, feed, reason) (
            increase(wirecluster_rejections_total[15m]) > 0
            or (wirecluster_rejections_total > 0 unless wirecluster_rejections_total offset 15m))
        labels:
          severity: warning
        annotations:
          summary: The feed {{ $labels.feed }} has rejected entries ({{ $labels.reason }}).
          description: >-
            They are kept. See why with `wirecluster status`, mend the cause, and run `wirecluster resend`.

      - alert: WireclusterInputLost
        expr: |
          sum by (job, feed) (
            increase(wirecluster_lost_documents_total[1h]) > 0
            or (wirecluster_lost_documents_total > 0 unless wirecluster_lost_documents_total offset 1h))
        labels:
          severity: critical
        annotations:
          summary: Entries of the feed {{ $labels.feed }} were removed before they were clustered.
          description: >-
            Find the client that trims or deletes the input stream, stop it, and send those documents again.

      # What is usual depends on the feed, so each is held to its own past day. Small windows are too noisy.
      - alert: WireclusterQualityFalling
        expr: |
          avg by (job, feed) (avg_over_time(wirecluster_quality_ratio[15m]))
            < 0.8 * avg by (job, feed) (avg_over_time(wirecluster_quality_ratio[1d] offset 1h))
          and max by (job, feed) (wirecluster_window_documents) >= 100
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The topics of the feed {{ $labels.feed }} are much less distinct than usual.
          description: >-
            Read the topics. Look for a new source or language, or a --clusters that no longer fits.

      - alert: WireclusterClusteringFailing
        expr: sum by (job, feed, cause) (increase(wirecluster_engine_failures_total[15m])) > 0
        labels:
          severity: warning
        annotations:
          summary: The clustering process of the feed {{ $labels.feed }} has failed ({{ $labels.cause }}).
          description: >-
            The worker restarts it by itself. If it keeps failing, raise --timeout or --max-memory.

      # A backlog is a stall, not a silence. A feed that hardly ever has input is left alone.
      - alert: WireclusterWireSilent
        expr: |
          sum by (job, feed) (increase(wirecluster_documents_total[1h])) == 0
          and sum by (job, feed) (increase(wirecluster_documents_total[7d])) >= 100
          and max by (job, feed) (wirecluster_backlog_documents) == 0
        labels:
          severity: warning
        annotations:
          summary: Nothing has arrived on the feed {{ $labels.feed }} for an hour.
          description: The worker is well. Check the sender, and its source.

      - alert: WireclusterDocumentsHeld
        expr: max by (job, feed) (wirecluster_held_documents) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The feed {{ $labels.feed }} holds documents back until further notice.
          description: See which with `wirecluster status`. Their sender can release or cancel them.

      - alert: WireclusterRejectionsLost
        expr: |
          sum by (job, feed) (
            increase(wirecluster_lost_rejections_total[1h]) > 0
            or (wirecluster_lost_rejections_total > 0 unless wirecluster_lost_rejections_total offset 1h))
        labels:
          severity: critical
        annotations:
          summary: The feed {{ $labels.feed }} has no room for more rejected entries, and is dropping them.
          description: Mend the cause, run `wirecluster resend`, and send that period's documents again.

      - alert: WireclusterRedisFull
        expr: |
          sum by (job, feed) (
            increase(wirecluster_redis_full_refusals_total[10m]) > 0
            or (wirecluster_redis_full_refusals_total > 0
              unless wirecluster_redis_full_refusals_total offset 10m))
        labels:
          severity: critical
        annotations:
          summary: The Redis of the feed {{ $labels.feed }} is full, and refuses writes.
          description: Raise its maxmemory, or lower --window, --history-mb or --archive-documents.

      - alert: WireclusterRedisNearlyFull
        expr: max by (job, feed) (wirecluster_redis_memory_ratio) > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The Redis of the feed {{ $labels.feed }} is over nine-tenths full.
          description: Raise its maxmemory, or lower --window, --history-mb or --archive-documents.
