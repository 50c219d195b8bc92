groups:
  - id: event.spanwatch.finding
    type: event
    name: spanwatch.finding
    stability: stable
    brief: "A finding, on the span at which it was first detectable. Each finding has one."
    attributes:
      - ref: spanwatch.finding.id
        requirement_level: required
      - ref: spanwatch.finding.detector
        requirement_level: required
      - ref: spanwatch.finding.kind
        requirement_level: required
      - ref: spanwatch.finding.severity
        requirement_level: required
      - ref: spanwatch.finding.confidence
        requirement_level: required
      - ref: spanwatch.finding.message
        requirement_level: required
      - ref: spanwatch.finding.advice
        requirement_level: required
      - ref: spanwatch.finding.evidence
        requirement_level: required
      - ref: spanwatch.finding.count
        requirement_level: required
      - ref: spanwatch.finding.agent
        requirement_level: recommended
      - ref: spanwatch.finding.subject
        requirement_level: recommended
      - ref: spanwatch.finding.wasted_tokens
        requirement_level: recommended
      - ref: spanwatch.finding.wasted_usd
        requirement_level: recommended

  - id: span.spanwatch.finding
    type: span
    span_kind: internal
    stability: stable
    brief: "A child span named `spanwatch.finding`, which carries the event when its own span has already been forwarded."
    attributes:
      - ref: spanwatch.flagged
        requirement_level: required

  - id: span.spanwatch.incident
    type: span
    span_kind: internal
    stability: stable
    brief: "A span named `DETECTOR/KIND`, from an incident's onset to its end. It has the attributes of the `spanwatch.finding` event too."
    attributes:
      - ref: spanwatch.finding.status
        requirement_level: required
      - ref: spanwatch.finding.url
        requirement_level: required

  - id: event.spanwatch.evaluation
    type: event
    name: gen_ai.evaluation.result
    stability: development
    brief: "The GenAI conventions' event, on an incident's span. Its label is the severity, or `retracted`."
