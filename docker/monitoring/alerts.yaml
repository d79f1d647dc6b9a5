# Prometheus rules for the metrics of `throttlelab watch --listen`. Throttling that delays nothing raises no alert.
groups:
  - name: throttlelab
    rules:
      - alert: CPUThrottlingHarmful
        # The verdict covers five minutes, so one bad moment, such as a start, is over before this fires. A restart
        # changes the labels that are dropped here.
        expr: max without (id, image, verdict) (throttlelab_verdict{verdict="harmful"}) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A CPU limit is delaying {{ $labels.name }}.
          description: Its quota has frozen it for long enough to reach p99. Run throttlelab watch on it for the limit to set.
