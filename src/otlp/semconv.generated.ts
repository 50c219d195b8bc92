// Generated from semconv/ by `npm run generate`.

export const ATTRIBUTES = {
  findingId: 'spanwatch.finding.id',
  findingDetector: 'spanwatch.finding.detector',
  findingKind: 'spanwatch.finding.kind',
  findingSeverity: 'spanwatch.finding.severity',
  findingConfidence: 'spanwatch.finding.confidence',
  findingMessage: 'spanwatch.finding.message',
  findingAdvice: 'spanwatch.finding.advice',
  findingEvidence: 'spanwatch.finding.evidence',
  findingCount: 'spanwatch.finding.count',
  findingAgent: 'spanwatch.finding.agent',
  findingSubject: 'spanwatch.finding.subject',
  findingWastedTokens: 'spanwatch.finding.wasted_tokens',
  findingWastedUsd: 'spanwatch.finding.wasted_usd',
  findingStatus: 'spanwatch.finding.status',
  findingUrl: 'spanwatch.finding.url',
  flagged: 'spanwatch.flagged',
  traceFindings: 'spanwatch.trace.findings',
  traceSeverity: 'spanwatch.trace.severity',
  traceDetectors: 'spanwatch.trace.detectors',
  traceInputTokens: 'spanwatch.trace.input_tokens',
  traceOutputTokens: 'spanwatch.trace.output_tokens',
  traceCostUsd: 'spanwatch.trace.cost_usd',
  state: 'spanwatch.state',
  metric: 'spanwatch.metric',
  driftScore: 'spanwatch.drift_score',
  budgetUsd: 'spanwatch.budget_usd',
  allowedActions: 'spanwatch.allowed_actions',
  contextWindow: 'spanwatch.context_window',
  toolRefused: 'spanwatch.tool.refused',
  toolResultBytes: 'spanwatch.tool.result_bytes',
  toolResultTruncated: 'spanwatch.tool.result_truncated',
} as const

export const EVENTS = {
  finding: 'spanwatch.finding',
  genAiEvaluationResult: 'gen_ai.evaluation.result',
} as const

export const COUNTERS = {
  findings: {"name":"spanwatch.findings","unit":"{finding}","description":"Incidents found, at the severity that each had at first.","labels":["detector","kind","severity","service"]},
  findingChanges: {"name":"spanwatch.finding.changes","unit":"{change}","description":"Findings that grew more severe, or were withdrawn.","labels":["detector","kind","severity","service","change"]},
  wasteTokens: {"name":"spanwatch.waste.tokens","unit":"{token}","description":"Tokens spent on incidents.","labels":["detector","service"]},
  wasteUsd: {"name":"spanwatch.waste.usd","unit":"{USD}","description":"Dollars spent on incidents.","labels":["detector","service"]},
  tokens: {"name":"spanwatch.tokens","unit":"{token}","description":"Tokens used by the agents.","labels":["service","direction"]},
  costUsd: {"name":"spanwatch.cost.usd","unit":"{USD}","description":"Dollars spent by the agents, in traces whose cost is known.","labels":["service"]},
  spansAccepted: {"name":"spanwatch.spans.accepted","unit":"{span}","description":"Spans stored and acknowledged, repeats included.","labels":[]},
  spansRefused: {"name":"spanwatch.spans.refused","unit":"{span}","description":"Spans turned away as invalid, or because of overload.","labels":["reason"]},
  spansFailed: {"name":"spanwatch.spans.failed","unit":"{span}","description":"Spans turned away because storage failed. Senders retry them.","labels":[]},
  logsAccepted: {"name":"spanwatch.logs.accepted","unit":"{record}","description":"Log records stored and acknowledged.","labels":[]},
  exportsRefused: {"name":"spanwatch.exports.refused","unit":"{request}","description":"Requests turned away in whole or in part, also those that were not read.","labels":["signal","reason"]},
  detectorErrors: {"name":"spanwatch.detector.errors","unit":"{error}","description":"Times that a detector threw.","labels":["detector"]},
  setAside: {"name":"spanwatch.set_aside","unit":"{item}","description":"Items that met an error which no retry can mend. The `set_aside` view lists them.","labels":["stage"]},
  forwardSent: {"name":"spanwatch.forward.sent","unit":"{item}","description":"Items that a destination took.","labels":["signal"]},
  forwardRejected: {"name":"spanwatch.forward.rejected","unit":"{item}","description":"Items that a destination will never take. Spans and logs stay in storage.","labels":["signal"]},
  forwardFailures: {"name":"spanwatch.forward.failures","unit":"{attempt}","description":"Failed attempts to reach a destination.","labels":["signal"]},
} as const

export const GAUGES = {
  forwardBacklog: {"name":"spanwatch.forward.backlog","unit":"{item}","description":"Items that wait in storage for a destination.","labels":["signal"]},
  lagSeconds: {"name":"spanwatch.lag.seconds","unit":"s","description":"The age of the oldest export that is not yet checked and queued for forwarding. It includes the hold.","labels":[]},
  modelBacklog: {"name":"spanwatch.model.backlog","unit":"{run}","description":"Runs in memory whose model checks lag.","labels":[]},
  queueBytes: {"name":"spanwatch.queue.bytes","unit":"By","description":"Spans that wait to be stored, checked or queued for forwarding.","labels":[]},
  historyTraces: {"name":"spanwatch.history.traces","unit":"{trace}","description":"Traces in memory.","labels":[]},
  historyBytes: {"name":"spanwatch.history.bytes","unit":"By","description":"The estimated size of their histories.","labels":[]},
  memoryBytes: {"name":"spanwatch.memory.bytes","unit":"By","description":"The resident memory of the process.","labels":[]},
} as const
