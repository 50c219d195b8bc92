groups:
  - id: metric.spanwatch.findings
    type: metric
    metric_name: spanwatch.findings
    instrument: counter
    unit: "{finding}"
    stability: stable
    brief: "Incidents found, at the severity that each had at first."
    attributes:
      - ref: detector
      - ref: kind
      - ref: severity
      - ref: service

  - id: metric.spanwatch.finding.changes
    type: metric
    metric_name: spanwatch.finding.changes
    instrument: counter
    unit: "{change}"
    stability: stable
    brief: "Findings that grew more severe, or were withdrawn."
    attributes:
      - ref: detector
      - ref: kind
      - ref: severity
      - ref: service
      - ref: change

  - id: metric.spanwatch.waste.tokens
    type: metric
    metric_name: spanwatch.waste.tokens
    instrument: counter
    unit: "{token}"
    stability: stable
    brief: "Tokens spent on incidents."
    attributes:
      - ref: detector
      - ref: service

  - id: metric.spanwatch.waste.usd
    type: metric
    metric_name: spanwatch.waste.usd
    instrument: counter
    unit: "{USD}"
    stability: stable
    brief: "Dollars spent on incidents."
    attributes:
      - ref: detector
      - ref: service

  - id: metric.spanwatch.tokens
    type: metric
    metric_name: spanwatch.tokens
    instrument: counter
    unit: "{token}"
    stability: stable
    brief: "Tokens used by the agents."
    attributes:
      - ref: service
      - ref: direction

  - id: metric.spanwatch.cost.usd
    type: metric
    metric_name: spanwatch.cost.usd
    instrument: counter
    unit: "{USD}"
    stability: stable
    brief: "Dollars spent by the agents, in traces whose cost is known."
    attributes:
      - ref: service

  - id: metric.spanwatch.spans.accepted
    type: metric
    metric_name: spanwatch.spans.accepted
    instrument: counter
    unit: "{span}"
    stability: stable
    brief: "Spans stored and acknowledged, repeats included."

  - id: metric.spanwatch.spans.refused
    type: metric
    metric_name: spanwatch.spans.refused
    instrument: counter
    unit: "{span}"
    stability: stable
    brief: "Spans turned away as invalid, or because of overload."
    attributes:
      - ref: reason

  - id: metric.spanwatch.spans.failed
    type: metric
    metric_name: spanwatch.spans.failed
    instrument: counter
    unit: "{span}"
    stability: stable
    brief: "Spans turned away because storage failed. Senders retry them."

  - id: metric.spanwatch.logs.accepted
    type: metric
    metric_name: spanwatch.logs.accepted
    instrument: counter
    unit: "{record}"
    stability: stable
    brief: "Log records stored and acknowledged."

  - id: metric.spanwatch.exports.refused
    type: metric
    metric_name: spanwatch.exports.refused
    instrument: counter
    unit: "{request}"
    stability: stable
    brief: "Requests turned away in whole or in part, also those that were not read."
    attributes:
      - ref: signal
      - ref: reason

  - id: metric.spanwatch.detector.errors
    type: metric
    metric_name: spanwatch.detector.errors
    instrument: counter
    unit: "{error}"
    stability: stable
    brief: "Times that a detector threw."
    attributes:
      - ref: detector

  - id: metric.spanwatch.set_aside
    type: metric
    metric_name: spanwatch.set_aside
    instrument: counter
    unit: "{item}"
    stability: stable
    brief: "Items that met an error which no retry can mend. The `set_aside` view lists them."
    attributes:
      - ref: stage

  - id: metric.spanwatch.forward.sent
    type: metric
    metric_name: spanwatch.forward.sent
    instrument: counter
    unit: "{item}"
    stability: stable
    brief: "Items that a destination took."
    attributes:
      - ref: signal

  - id: metric.spanwatch.forward.rejected
    type: metric
    metric_name: spanwatch.forward.rejected
    instrument: counter
    unit: "{item}"
    stability: stable
    brief: "Items that a destination will never take. Spans and logs stay in storage."
    attributes:
      - ref: signal

  - id: metric.spanwatch.forward.failures
    type: metric
    metric_name: spanwatch.forward.failures
    instrument: counter
    unit: "{attempt}"
    stability: stable
    brief: "Failed attempts to reach a destination."
    attributes:
      - ref: signal

  - id: metric.spanwatch.forward.backlog
    type: metric
    metric_name: spanwatch.forward.backlog
    instrument: gauge
    unit: "{item}"
    stability: stable
    brief: "Items that wait in storage for a destination."
    attributes:
      - ref: signal

  - id: metric.spanwatch.lag.seconds
    type: metric
    metric_name: spanwatch.lag.seconds
    instrument: gauge
    unit: "s"
    stability: stable
    brief: "The age of the oldest export that is not yet checked and queued for forwarding. It includes the hold."

  - id: metric.spanwatch.model.backlog
    type: metric
    metric_name: spanwatch.model.backlog
    instrument: gauge
    unit: "{run}"
    stability: stable
    brief: "Runs in memory whose model checks lag."

  - id: metric.spanwatch.queue.bytes
    type: metric
    metric_name: spanwatch.queue.bytes
    instrument: gauge
    unit: "By"
    stability: stable
    brief: "Spans that wait to be stored, checked or queued for forwarding."

  - id: metric.spanwatch.history.traces
    type: metric
    metric_name: spanwatch.history.traces
    instrument: gauge
    unit: "{trace}"
    stability: stable
    brief: "Traces in memory."

  - id: metric.spanwatch.history.bytes
    type: metric
    metric_name: spanwatch.history.bytes
    instrument: gauge
    unit: "By"
    stability: stable
    brief: "The estimated size of their histories."

  - id: metric.spanwatch.memory.bytes
    type: metric
    metric_name: spanwatch.memory.bytes
    instrument: gauge
    unit: "By"
    stability: stable
    brief: "The resident memory of the process."
