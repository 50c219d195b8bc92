export { z } from 'zod'
export type { AnnotatedCall } from './annotations/call.ts'
export type { Annotations } from './annotations/index.ts'
export type { Author, Input } from './annotations/inputs.ts'
export type { Outcome } from './annotations/outcome.ts'
export type { Effect } from './annotations/tool-use.ts'
export {
  type Check,
  type Context,
  type Detector,
  defineDetector,
  type Link,
  type ModelContext,
  type ModelProcessor,
  type Processor,
} from './detectors/detector.ts'
export { type EvidenceShapes, evidenceOf } from './detectors/evidence.ts'
export type { Incident, Severity } from './detectors/incident.ts'
export type { Proposal } from './detectors/proposal.ts'
export type { SeriesCheck, SilenceCheck } from './detectors/service-check.ts'
export {
  ExecutionHistory,
  type ExecutionLists,
  StagnationDetector,
  type StagnationPattern,
  type StagnationResult,
  type StagnationSettings,
} from './detectors/stagnation/stateless.ts'
export { partsOf, textOf } from './dialects/message-text.ts'
export type {
  AgentOperation,
  Message,
  ModelOperation,
  Operation,
  Part,
  RetrievalOperation,
  ToolOperation,
} from './dialects/operation.ts'
export type { Finding } from './findings/finding.ts'
export type { TraceSummary } from './findings/trace-summary.ts'
export type { AgentIdentity, AgentRun, History, Step, ToolCall } from './history/step.ts'
export { perText } from './support/caches.ts'
