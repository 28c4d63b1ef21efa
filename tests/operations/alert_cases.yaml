# For `promtool test rules`: twenty healthy minutes, then twenty in which everything is wrong.
rule_files: [../../deploy/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="bezial"}', values: 1+0x20 0+0x20}
      - {series: bezial_ready, values: 1+0x20 0+0x20}
      - {series: bezial_damaged_spaces, values: 0+0x20 1+0x20}
      - {series: bezial_storage_backlog_versions, values: 40+0x20 5000+0x20}
      - {series: bezial_graph_lag_seconds, values: 1+0x20 90+60x20}
      - {series: 'bezial_attempts_total{outcome="denied"}', values: 0+1x20 20+600x20}
      - {series: 'bezial_rpc_duration_seconds_count{service="MemoryService"}', values: 0+600x41}
      - {series: 'bezial_rpc_errors_total{service="MemoryService",reason="NOT_FOUND"}', values: 0+300x41}
      - {series: 'bezial_rpc_errors_total{service="MemoryService",reason="UNAVAILABLE"}', values: 0+1x20 20+100x20}
      - series: bezial_rpc_duration_seconds_bucket{service="MemoryService",method="Add",le="1.0"}
        values: 0+600x20 12000+0x20
      - series: bezial_rpc_duration_seconds_bucket{service="MemoryService",method="Add",le="2.5"}
        values: 0+600x41
      - series: bezial_rpc_duration_seconds_bucket{service="MemoryService",method="Add",le="+Inf"}
        values: 0+600x41
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="BezialDown"}', value: 1}
          - {labels: '{alertname="BezialNotReady"}', value: 1}
          - {labels: '{alertname="BezialDataLoss"}', value: 1}
          - {labels: '{alertname="BezialErrors"}', value: 1}
          - {labels: '{alertname="BezialSlowWrites"}', value: 1}
          - {labels: '{alertname="BezialStorageBacklog"}', value: 1}
          - {labels: '{alertname="BezialGraphLag"}', value: 1}
          - {labels: '{alertname="BezialDenials"}', value: 1}
