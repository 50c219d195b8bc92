groups:
  - id: registry.spanwatch.finding
    type: attribute_group
    brief: "A finding."
    attributes:
      - id: spanwatch.finding.id
        type: string
        stability: stable
        brief: "The id of the finding, as in the `findings` view."
        examples: ["5f0c9a4e7b1d4c22a3e8d6b09f17c344"]
      - id: spanwatch.finding.detector
        type: string
        stability: stable
        brief: "The detector that made it."
        examples: ["loop"]
      - id: spanwatch.finding.kind
        type: string
        stability: stable
        brief: "Its kind, within that detector."
        examples: ["spinning"]
      - id: spanwatch.finding.severity
        type: string
        stability: stable
        brief: "`info`, `warning` or `critical`."
        examples: ["warning"]
      - id: spanwatch.finding.confidence
        type: double
        stability: stable
        brief: "From 0 to 1."
      - id: spanwatch.finding.message
        type: string
        stability: stable
        brief: "What happened."
        examples: ["Same call and same result 3 times since step 2."]
      - id: spanwatch.finding.advice
        type: string
        stability: stable
        brief: "What to try."
        examples: ["Give the agent a way to give up."]
      - id: spanwatch.finding.evidence
        type: string
        stability: stable
        brief: "The evidence, as JSON."
        examples: ['{"period":1}']
      - id: spanwatch.finding.count
        type: int
        stability: stable
        brief: "How often it had happened."
      - id: spanwatch.finding.agent
        type: string
        stability: stable
        brief: "The agent, where it was known."
        examples: ["support-bot"]
      - id: spanwatch.finding.subject
        type: string
        stability: stable
        brief: "The tool, model, field or metric concerned."
        examples: ["search_orders"]
      - id: spanwatch.finding.wasted_tokens
        type: int
        stability: stable
        brief: "Tokens spent on it so far."
      - id: spanwatch.finding.wasted_usd
        type: double
        stability: stable
        brief: "Dollars spent on it so far."
      - id: spanwatch.finding.status
        type: string
        stability: stable
        brief: "On an incident's span: `active` or `retracted`."
        examples: ["active"]
      - id: spanwatch.finding.url
        type: string
        stability: stable
        brief: "On an incident's span: the finding on the page."
        examples:
          ["http://127.0.0.1:4319/?trace=4bf92f3577b34da6a3ce929d0e0e4736&finding=5f0c9a4e7b1d4c22a3e8d6b09f17c344"]

  - id: registry.spanwatch.summary
    type: attribute_group
    brief: "Added to forwarded spans. The `spanwatch.trace.*` ones go on the root of a GenAI trace."
    attributes:
      - id: spanwatch.flagged
        type: boolean
        stability: stable
        brief: "True on a span that carries a finding, and on the root of a trace that has one. Search by it."
      - id: spanwatch.trace.findings
        type: int
        stability: stable
        brief: "The active findings of the trace when its root passed."
      - id: spanwatch.trace.severity
        type: string
        stability: stable
        brief: "The worst severity among them."
        examples: ["critical"]
      - id: spanwatch.trace.detectors
        type: string[]
        stability: stable
        brief: "The detectors that made them."
        examples: [["cost", "loop"]]
      - id: spanwatch.trace.input_tokens
        type: int
        stability: stable
        brief: "Input tokens, each counted once."
      - id: spanwatch.trace.output_tokens
        type: int
        stability: stable
        brief: "Output tokens, each counted once."
      - id: spanwatch.trace.cost_usd
        type: double
        stability: stable
        brief: "The cost, where all of it is known."

  - id: registry.spanwatch.input
    type: attribute_group
    brief: "Read, where an application sets them."
    attributes:
      - id: spanwatch.state
        type: string
        stability: stable
        brief: "The agent's state after this step, as JSON."
        examples: ['{"status":"paid"}']
      - id: spanwatch.metric
        type: template[double]
        stability: stable
        brief: "A number that should improve; the key ends in its name."
      - id: spanwatch.drift_score
        type: double
        stability: stable
        brief: "Distance from the goal, from 0 to 1."
      - id: spanwatch.budget_usd
        type: double
        stability: stable
        brief: "The run's budget. It counts on any span of the run, or on the resource."
      - id: spanwatch.allowed_actions
        type: string[]
        stability: stable
        brief: "The tools that this agent may call. It counts on any of its spans, or on the resource."
        examples: [["search", "read_file"]]
      - id: spanwatch.context_window
        type: int
        stability: stable
        brief: "The context window of this model call. It comes before the catalogue's."

  - id: registry.spanwatch.logged
    type: attribute_group
    brief: "On a span that was made from a coding agent's log record."
    attributes:
      - id: spanwatch.tool.refused
        type: boolean
        stability: stable
        brief: "A person or a policy refused the call."
      - id: spanwatch.tool.result_bytes
        type: int
        stability: stable
        brief: "The size of the result."
      - id: spanwatch.tool.result_truncated
        type: boolean
        stability: stable
        brief: "The sender kept only the start of the result."

  - id: registry.spanwatch.labels
    type: attribute_group
    brief: "The labels of the metrics."
    attributes:
      - id: detector
        type: string
        stability: stable
        brief: "The name of a detector."
        examples: ["loop"]
      - id: kind
        type: string
        stability: stable
        brief: "A kind of finding."
        examples: ["spinning"]
      - id: severity
        type: string
        stability: stable
        brief: "`info`, `warning` or `critical`."
        examples: ["warning"]
      - id: service
        type: string
        stability: stable
        brief: "The `service.name` of the agent. Past 100 services, `other`."
        examples: ["support-bot"]
      - id: change
        type: string
        stability: stable
        brief: "`escalated`, `retracted` or `superseded`."
        examples: ["retracted"]
      - id: signal
        type: string
        stability: stable
        brief: "`traces`, `logs`, `metrics` or `webhooks`."
        examples: ["traces"]
      - id: reason
        type: string
        stability: stable
        brief: "Why an export was refused."
        examples: ["overloaded"]
      - id: stage
        type: string
        stability: stable
        brief: "`check`, `publish`, `forward` or `webhook`."
        examples: ["forward"]
      - id: direction
        type: string
        stability: stable
        brief: "`input` or `output`."
        examples: ["input"]
