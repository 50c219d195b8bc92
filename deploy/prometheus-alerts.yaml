# For a scrape job named `spanwatch`, on the page's port.
groups:
  - name: spanwatch
    rules:
      - alert: SpanwatchDown
        expr: up{job="spanwatch"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: spanwatch does not answer. Senders keep their spans only as long as they retry.
      - alert: SpanwatchCannotStore
        expr: rate(spanwatch_spans_failed_total[5m]) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: ClickHouse is not taking spans. Check that it is up, and its disk.
      - alert: SpanwatchRefusingExports
        expr: sum by (instance, reason) (rate(spanwatch_exports_refused_total{reason!="unavailable"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "Exports are being refused as {{ $labels.reason }}. The log has the cause."
      - alert: SpanwatchLagging
        expr: spanwatch_lag_seconds > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Spans wait over 30 s to be checked. Add a process.
      - alert: SpanwatchModelChecksLagging
        expr: min_over_time(spanwatch_model_backlog[30m]) > 100
        labels: { severity: warning }
        annotations:
          summary: Model checks have lagged for half an hour. Add cores, or turn off a detector that uses a model.
      - alert: SpanwatchCannotDeliver
        expr: spanwatch_forward_backlog > 0 and on (instance, signal) rate(spanwatch_forward_failures_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "The destination for {{ $labels.signal }} is failing. They wait in storage."
      - alert: SpanwatchDroppedDeliveries
        # A series begins at its first count, where increase() sees no rise: hence the second half.
        expr: >-
          increase(spanwatch_forward_rejected_total[15m]) > 0
          or (spanwatch_forward_rejected_total unless spanwatch_forward_rejected_total offset 15m)
        labels: { severity: warning }
        annotations:
          summary: "Some {{ $labels.signal }} were given up. The set_aside view and the log say why."
      - alert: SpanwatchDetectorFailing
        expr: rate(spanwatch_detector_errors_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "The detector {{ $labels.detector }} is throwing, so some runs go unchecked."
      - alert: AgentCriticalFinding
        # A series begins at its first finding, where increase() sees no rise: hence the second half.
        expr: >-
          increase({__name__=~"spanwatch_findings_total|spanwatch_finding_changes_total", severity="critical", change=~"|escalated"}[10m]) > 0
          or ({__name__=~"spanwatch_findings_total|spanwatch_finding_changes_total", severity="critical", change=~"|escalated"}
          unless {__name__=~"spanwatch_findings_total|spanwatch_finding_changes_total"} offset 10m)
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.detector }}/{{ $labels.kind }} in {{ $labels.service }} needs action now."
