rule_files:
  - ../../deploy/prometheus-alerts.yaml
tests:
  - name: the first critical finding of its kind alerts, and then falls quiet
    interval: 1m
    input_series:
      - series: spanwatch_findings_total{detector="loop",kind="spinning",severity="warning",service="shop"}
        values: _x19 1x40
      - series: spanwatch_finding_changes_total{detector="loop",kind="spinning",severity="critical",service="shop",change="escalated"}
        values: _x19 1x40
    alert_rule_test:
      - eval_time: 22m
        alertname: AgentCriticalFinding
        exp_alerts:
          - exp_labels: { detector: loop, kind: spinning, severity: critical, service: shop, change: escalated }
            exp_annotations: { summary: loop/spinning in shop needs action now. }
      - { eval_time: 50m, alertname: AgentCriticalFinding, exp_alerts: [] }
  - name: a backlog alerts only while the destination fails
    interval: 1m
    input_series:
      - { series: 'spanwatch_forward_backlog{instance="a",signal="traces"}', values: 5x60 }
      - { series: 'spanwatch_forward_failures_total{instance="a",signal="traces"}', values: 0x20 1+6x40 }
    alert_rule_test:
      - { eval_time: 19m, alertname: SpanwatchCannotDeliver, exp_alerts: [] }
      - eval_time: 40m
        alertname: SpanwatchCannotDeliver
        exp_alerts:
          - exp_labels: { instance: a, signal: traces, severity: warning }
            exp_annotations: { summary: The destination for traces is failing. They wait in storage. }
  - name: the first webhook that is dropped alerts
    interval: 1m
    input_series:
      - { series: 'spanwatch_forward_rejected_total{signal="webhooks"}', values: _x19 1x40 }
    alert_rule_test:
      - eval_time: 22m
        alertname: SpanwatchDroppedDeliveries
        exp_alerts:
          - exp_labels: { signal: webhooks, severity: warning }
            exp_annotations: { summary: Some webhooks were given up. The set_aside view and the log say why. }
      - { eval_time: 50m, alertname: SpanwatchDroppedDeliveries, exp_alerts: [] }
