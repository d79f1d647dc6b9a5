# promtool test rules alerts-test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'throttlelab_verdict{name="api",id="/1",verdict="harmful"}', values: 1x9 stale}
      - {series: 'throttlelab_verdict{name="api",id="/2",verdict="harmful"}', values: _x10 1x20 stale}
      - {series: 'throttlelab_verdict{name="api",id="/2",verdict="not_throttled"}', values: _x31 1x9}
      - {series: 'throttlelab_verdict{name="starting",verdict="harmful"}', values: 1x5 stale}
      - {series: 'throttlelab_verdict{name="exporter",verdict="harmless"}', values: 1x40}
      - {series: 'throttlelab_verdict{name="crowded",verdict="contended"}', values: 1x40}
      - {series: 'throttlelab_verdict{name="sandboxed",verdict="unknown"}', values: 1x40}
    alert_rule_test:
      - {alertname: CPUThrottlingHarmful, eval_time: 5m, exp_alerts: []}
      - alertname: CPUThrottlingHarmful
        eval_time: 16m
        exp_alerts:
          - exp_labels: {name: api, severity: warning}
            exp_annotations:
              summary: A CPU limit is delaying api.
              description: Its quota has frozen it for long enough to reach p99. Run throttlelab watch on it for the limit to set.
      - {alertname: CPUThrottlingHarmful, eval_time: 33m, exp_alerts: []}
