# promtool test rules alerts.test.yml
rule_files:
  - alerts.yml

tests:
  - name: the only worker dies, and its series vanish; a takeover is quiet
    interval: 1m
    input_series:
      - series: wirecluster_feed_owned{job="w", instance="a", feed="news"}
        values: 1x4 stale
      - series: wirecluster_feed_owned{job="w", instance="a", feed="sport"}
        values: 1x4 stale
      - series: wirecluster_feed_owned{job="w", instance="b", feed="sport"}
        values: 0x5 1x60
    alert_rule_test:
      - {alertname: WireclusterFeedHasNoOwner, eval_time: 5m, exp_alerts: []}
      - alertname: WireclusterFeedHasNoOwner
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: No worker owns the feed news.
              description: >-
                Its input waits in Redis. Check that a worker with this feed is running and can reach Redis.
      - alertname: WireclusterFeedHasNoOwner
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: No worker owns the feed news.
              description: >-
                Its input waits in Redis. Check that a worker with this feed is running and can reach Redis.

  - name: a worker is alive but cannot take the feed
    interval: 1m
    input_series:
      - series: wirecluster_feed_owned{job="w", instance="a", feed="news"}
        values: 0x4 1x10
    alert_rule_test:
      - alertname: WireclusterFeedHasNoOwner
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: No worker owns the feed news.
              description: >-
                Its input waits in Redis. Check that a worker with this feed is running and can reach Redis.
      - {alertname: WireclusterFeedHasNoOwner, eval_time: 6m, exp_alerts: []}

  - name: every worker is gone
    interval: 1m
    input_series:
      - series: wirecluster_feed_owned{job="w", instance="a", feed="news"}
        values: 0x9 stale
    alert_rule_test:
      - {alertname: WireclusterNoWorkers, eval_time: 12m, exp_alerts: []}
      - alertname: WireclusterNoWorkers
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus sees no wirecluster worker.
              description: >-
                Start a worker, or mend the scrape. From another host, a worker needs --metrics 0.0.0.0:9464.

  - name: a stalled feed fires; an idle one, one that wakes and one that is behind do not
    interval: 1m
    input_series:
      - series: wirecluster_oldest_waiting_timestamp_seconds{job="w", instance="a", feed="news"}
        values: 0x10 630x20
      - series: wirecluster_windows_total{job="w", instance="a", feed="news"}
        values: 0+1x10 10x20
      - series: wirecluster_oldest_waiting_timestamp_seconds{job="w", instance="a", feed="idle"}
        values: 0x30
      - series: wirecluster_windows_total{job="w", instance="a", feed="idle"}
        values: 7x30
      - series: wirecluster_oldest_waiting_timestamp_seconds{job="w", instance="a", feed="wakes"}
        values: 0x18 1138 1138 0x10
      - series: wirecluster_windows_total{job="w", instance="a", feed="wakes"}
        values: 7x20 8x10
      - series: wirecluster_oldest_waiting_timestamp_seconds{job="w", instance="a", feed="behind"}
        values: 1+10x30
      - series: wirecluster_windows_total{job="w", instance="a", feed="behind"}
        values: 0+12x30
    alert_rule_test:
      - {alertname: WireclusterFeedStalled, eval_time: 14m, exp_alerts: []}
      - alertname: WireclusterFeedStalled
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: The feed news has input waiting and publishes nothing.
              description: >-
                Read its owner's log. Redis may be full, or the clustering process may keep failing.

  - name: a growing backlog fires; a draining or a small one does not
    interval: 1m
    input_series:
      - series: wirecluster_backlog_documents{job="w", instance="a", feed="news"}
        values: 0+1000x30
      - series: wirecluster_backlog_documents{job="w", instance="a", feed="draining"}
        values: 90000-1000x30
      - series: wirecluster_backlog_documents{job="w", instance="a", feed="small"}
        values: 0+10x30
    alert_rule_test:
      - {alertname: WireclusterBacklogGrowing, eval_time: 10m, exp_alerts: []}
      - alertname: WireclusterBacklogGrowing
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news}
            exp_annotations:
              summary: The feed news receives documents faster than it clusters them.
              description: >-
                Give its owner more cores, add workers if it owns several feeds, or split the feed.

  - name: slow publishing fires; a quick or an idle feed does not
    interval: 1m
    input_series:
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="news", le="30.0"}
        values: 0+50x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="news", le="60.0"}
        values: 0+100x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="news", le="+Inf"}
        values: 0+100x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="quick", le="30.0"}
        values: 0+99x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="quick", le="60.0"}
        values: 0+100x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="quick", le="+Inf"}
        values: 0+100x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="idle", le="30.0"}
        values: 0x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="idle", le="60.0"}
        values: 9x30
      - series: wirecluster_publish_delay_seconds_bucket{job="w", instance="a", feed="idle", le="+Inf"}
        values: 9x30
    alert_rule_test:
      - {alertname: WireclusterPublishingSlow, eval_time: 5m, exp_alerts: []}
      - alertname: WireclusterPublishingSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news}
            exp_annotations:
              summary: Documents of the feed news take over 30 seconds to reach a window.
              description: >-
                Look for a backlog or a slow stage on the dashboard. Add cores, or lower --window.

  - name: a rejection fires, and clears after a quarter of an hour
    interval: 1m
    input_series:
      - series: wirecluster_rejections_total{job="w", instance="a", feed="news", reason="no_text"}
        values: 0x20 1x40
      - series: wirecluster_rejections_total{job="w", instance="a", feed="news", reason="too_large"}
        values: 0x60
    alert_rule_test:
      - {alertname: WireclusterDocumentsRejected, eval_time: 19m, exp_alerts: []}
      - alertname: WireclusterDocumentsRejected
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news, reason: no_text}
            exp_annotations:
              summary: The feed news has rejected entries (no_text).
              description: >-
                They are kept. See why with `wirecluster status`, mend the cause, and run `wirecluster resend`.
      - {alertname: WireclusterDocumentsRejected, eval_time: 40m, exp_alerts: []}

  - name: a rejection before the first scrape
    interval: 1m
    input_series:
      - series: wirecluster_rejections_total{job="w", instance="a", feed="news", reason="no_text"}
        values: 3x40
    alert_rule_test:
      - alertname: WireclusterDocumentsRejected
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news, reason: no_text}
            exp_annotations:
              summary: The feed news has rejected entries (no_text).
              description: >-
                They are kept. See why with `wirecluster status`, mend the cause, and run `wirecluster resend`.
      - {alertname: WireclusterDocumentsRejected, eval_time: 20m, exp_alerts: []}

  - name: input is lost while the worker runs
    interval: 1m
    input_series:
      - series: wirecluster_lost_documents_total{job="w", instance="a", feed="news"}
        values: 0x70 12x80
    alert_rule_test:
      - {alertname: WireclusterInputLost, eval_time: 69m, exp_alerts: []}
      - alertname: WireclusterInputLost
        eval_time: 72m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: Entries of the feed news were removed before they were clustered.
              description: >-
                Find the client that trims or deletes the input stream, stop it, and send those documents again.
      - {alertname: WireclusterInputLost, eval_time: 140m, exp_alerts: []}

  - name: a new worker finds the loss before its first scrape
    interval: 1m
    input_series:
      - series: wirecluster_lost_documents_total{job="w", instance="a", feed="news"}
        values: 0x9 stale
      - series: wirecluster_lost_documents_total{job="w", instance="b", feed="news"}
        values: _x20 12x80
    alert_rule_test:
      - {alertname: WireclusterInputLost, eval_time: 15m, exp_alerts: []}
      - alertname: WireclusterInputLost
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: Entries of the feed news were removed before they were clustered.
              description: >-
                Find the client that trims or deletes the input stream, stop it, and send those documents again.
      - {alertname: WireclusterInputLost, eval_time: 90m, exp_alerts: []}

  - name: quality falls; a feed that is always low, or has a small window, does not fire
    interval: 1m
    input_series:
      - series: wirecluster_quality_ratio{job="w", instance="a", feed="news"}
        values: 0.9x120 0.5x60
      - series: wirecluster_window_documents{job="w", instance="a", feed="news"}
        values: 2000x180
      - series: wirecluster_quality_ratio{job="w", instance="a", feed="low"}
        values: 0.5x180
      - series: wirecluster_window_documents{job="w", instance="a", feed="low"}
        values: 2000x180
      - series: wirecluster_quality_ratio{job="w", instance="a", feed="small"}
        values: 0.9x120 0.5x60
      - series: wirecluster_window_documents{job="w", instance="a", feed="small"}
        values: 20x180
    alert_rule_test:
      - {alertname: WireclusterQualityFalling, eval_time: 125m, exp_alerts: []}
      - alertname: WireclusterQualityFalling
        eval_time: 160m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news}
            exp_annotations:
              summary: The topics of the feed news are much less distinct than usual.
              description: >-
                Read the topics. Look for a new source or language, or a --clusters that no longer fits.

  - name: the clustering process is killed for its memory
    interval: 1m
    input_series:
      - series: wirecluster_engine_failures_total{job="w", instance="a", feed="news", cause="memory"}
        values: 0x9 1x30
    alert_rule_test:
      - {alertname: WireclusterClusteringFailing, eval_time: 8m, exp_alerts: []}
      - alertname: WireclusterClusteringFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news, cause: memory}
            exp_annotations:
              summary: The clustering process of the feed news has failed (memory).
              description: >-
                The worker restarts it by itself. If it keeps failing, raise --timeout or --max-memory.
      - {alertname: WireclusterClusteringFailing, eval_time: 30m, exp_alerts: []}

  - name: a busy wire falls silent; a rarely used one and a stalled one do not fire
    interval: 1m
    input_series:
      - series: wirecluster_documents_total{job="w", instance="a", feed="news", outcome="clustered"}
        values: 0+10x30 300x100
      - series: wirecluster_backlog_documents{job="w", instance="a", feed="news"}
        values: 0x130
      - series: wirecluster_documents_total{job="w", instance="a", feed="rare", outcome="clustered"}
        values: 0+1x30 30x100
      - series: wirecluster_backlog_documents{job="w", instance="a", feed="rare"}
        values: 0x130
      - series: wirecluster_documents_total{job="w", instance="a", feed="stalled", outcome="clustered"}
        values: 0+10x30 300x100
      - series: wirecluster_backlog_documents{job="w", instance="a", feed="stalled"}
        values: 0x30 1+10x100
    alert_rule_test:
      - {alertname: WireclusterWireSilent, eval_time: 80m, exp_alerts: []}
      - alertname: WireclusterWireSilent
        eval_time: 95m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news}
            exp_annotations:
              summary: Nothing has arrived on the feed news for an hour.
              description: The worker is well. Check the sender, and its source.

  - name: a document is held, and later released
    interval: 1m
    input_series:
      - series: wirecluster_held_documents{job="w", instance="a", feed="news"}
        values: 0x4 1x20 0x10
    alert_rule_test:
      - {alertname: WireclusterDocumentsHeld, eval_time: 15m, exp_alerts: []}
      - alertname: WireclusterDocumentsHeld
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news}
            exp_annotations:
              summary: The feed news holds documents back until further notice.
              description: See which with `wirecluster status`. Their sender can release or cancel them.
      - {alertname: WireclusterDocumentsHeld, eval_time: 30m, exp_alerts: []}

  - name: rejected entries overflow
    interval: 1m
    input_series:
      - series: wirecluster_lost_rejections_total{job="w", instance="a", feed="news"}
        values: 0x69 5x80
    alert_rule_test:
      - {alertname: WireclusterRejectionsLost, eval_time: 68m, exp_alerts: []}
      - alertname: WireclusterRejectionsLost
        eval_time: 71m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: The feed news has no room for more rejected entries, and is dropping them.
              description: Mend the cause, run `wirecluster resend`, and send that period's documents again.
      - {alertname: WireclusterRejectionsLost, eval_time: 140m, exp_alerts: []}

  - name: Redis refuses senders for a while
    interval: 1m
    input_series:
      - series: wirecluster_redis_full_refusals_total{job="w", instance="a", feed="news"}
        values: 0x14 1+5x5 26x20
    alert_rule_test:
      - {alertname: WireclusterRedisFull, eval_time: 13m, exp_alerts: []}
      - alertname: WireclusterRedisFull
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, job: w, feed: news}
            exp_annotations:
              summary: The Redis of the feed news is full, and refuses writes.
              description: Raise its maxmemory, or lower --window, --history-mb or --archive-documents.
      - {alertname: WireclusterRedisFull, eval_time: 35m, exp_alerts: []}

  - name: Redis fills; a brief peak is quiet
    interval: 1m
    input_series:
      - series: wirecluster_redis_memory_ratio{job="w", instance="a", feed="news"}
        values: 0.5 0.95x2 0.5x5 0.95x10
    alert_rule_test:
      - {alertname: WireclusterRedisNearlyFull, eval_time: 8m, exp_alerts: []}
      - alertname: WireclusterRedisNearlyFull
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning, job: w, feed: news}
            exp_annotations:
              summary: The Redis of the feed news is over nine-tenths full.
              description: Raise its maxmemory, or lower --window, --history-mb or --archive-documents.
