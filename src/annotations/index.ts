import type { Message, ModelOperation, Operation, RetrievalOperation } from '../dialects/operation.ts'
import { callOfSpan, callsAskedBy } from '../history/open-step.ts'
import type { AgentProfile, AgentRun, Step, ToolCall } from '../history/step.ts'
import { followsRequest } from '../history/step.ts'
import type { Caches } from '../support/caches.ts'
import type { MakeUp } from '../text/make-up.ts'
import { makeUpOf } from '../text/make-up.ts'
import type { Utterance } from './acts/index.ts'
import { agentActsOf, personActsOf } from './acts/index.ts'
import type { AgentAct, PersonAct } from './acts/kinds.ts'
import { answerInCalls, answerOf } from './answer.ts'
import type { AnnotatedCall } from './call.ts'
import { annotateCall } from './call.ts'
import { withoutVouchedText } from './harness.ts'
import type { Input } from './inputs.ts'
import { inputsOf, startsHistory } from './inputs.ts'
import type { Novelty } from './novelty.ts'
import { readUpTo } from './reading.ts'
import type { AnnotationSettings } from './settings.ts'
import type { ToolDefinition } from './tool-definitions.ts'
import { toolsIn } from './tool-definitions.ts'

export interface AnnotationServices {
  readonly annotationSettings: AnnotationSettings
  readonly caches: Caches
}

// The names of the tables in the engine's caches.
const CALLS = {}
const STEP_CALLS = {}
const ASKED_CALLS = {}

/** What steps mean, whichever framework recorded them. Each is worked out on first use, and shared by all detectors. */
export class Annotations {
  private readonly settings: AnnotationSettings
  private readonly caches: Caches

  /** `steps` are those of the one agent that is being walked through, so far. In a whole run, `delegated` holds the sub-agents' steps. */
  constructor(
    { annotationSettings, caches }: AnnotationServices,
    private readonly agent: AgentProfile = {},
    private readonly steps?: readonly Step[],
    private readonly delegated?: ReadonlySet<Step>,
  ) {
    this.settings = annotationSettings
    this.caches = caches
  }

  /** A step's calls, each with its action, effect and outcome. A retrieval is a call too. */
  calls(step: Step): readonly AnnotatedCall[] {
    return this.caches.beside(STEP_CALLS, step, () =>
      (step.retrieval ? [callOfRetrieval(step.retrieval)] : step.calls).map((call) => this.call(call, step.model)),
    )
  }

  /** The same for one call. `model` is the model call that asked for it, whose tool definitions may hold hints. */
  call(call: ToolCall, model?: ModelOperation): AnnotatedCall {
    const { source } = call
    const definitions = model?.toolDefinitions?.includes('Hint"') ? model.toolDefinitions : undefined
    // Steps are built anew when a history is replayed, but spans stay.
    const isAllInSpan =
      source?.kind === 'tool' &&
      !definitions &&
      !call.isWritten &&
      source.toolName === call.name &&
      source.callId === call.id &&
      source.arguments === call.arguments &&
      source.result === call.result &&
      source.error === call.error
    return this.caches.beside(CALLS, isAllInSpan ? source : call, () =>
      annotateCall(call, definitions, this.settings, this.caches),
    )
  }

  /** The calls that a model asks for, as yet without results, or the one that a tool's span tells of. */
  callsIn(operation: Operation): readonly AnnotatedCall[] {
    if (operation.kind === 'tool') return [this.call(callOfSpan(operation))]
    if (operation.kind !== 'model') return []
    return this.caches.beside(ASKED_CALLS, operation, () =>
      callsAskedBy(operation).map((call) => this.call(call, operation)),
    )
  }

  /** The tools that a step's model was offered, by name. Empty where that was not captured. */
  tools({ model }: Step): ReadonlyMap<string, ToolDefinition> {
    return toolsIn(model?.toolDefinitions ?? '', this.caches)
  }

  /** What is new in the result of one of a step's `calls`, against all that its agent had seen. */
  novelty(step: Step, call: AnnotatedCall): Novelty {
    const novelty = readUpTo(step, this, this.caches).novelty.get(call)
    if (!novelty) throw new Error('novelty() was given a call that calls() does not give for that step.')
    return novelty
  }

  /** Whether a step's input showed the agent something new beside the results of its calls, such as another page. */
  hasNewView(step: Step): boolean {
    return readUpTo(step, this, this.caches).withNewView.has(step)
  }

  /** The texts that are new in a step's input, each with who wrote it. */
  inputs(step: Step): readonly Input[] {
    return step.model ? this.inputsAfter(step.previous, step.model, step.newInput, this.delegated?.has(step)) : []
  }

  /**
   * The same for `onOperation`, which is given a model call before its step is complete. In `run` scope there is no
   * history to go by, so include the model's last message before those in question.
   */
  inputsIn(operation: Operation, messages: readonly Message[]): readonly Input[] {
    return this.inputsAfter(operation.kind === 'model' ? this.steps?.at(-1) : undefined, operation, messages)
  }

  /** What a step, a span or a whole invocation gave back: as text, through a final tool, or on the agent's span. */
  answer(subject: Step | Operation | AgentRun): string | undefined {
    if ('kind' in subject) return answerOf(subject, this.caches)
    if ('calls' in subject) return subject.calls.length > 0 ? answerInCalls(subject.calls, this.caches) : subject.text
    const last = subject.steps.at(-1)
    return (last && this.answer(last)) ?? answerOf(subject.operation, this.caches)
  }

  /** What each sentence of an agent's message does: claims success, announces an action, gives up and so on. */
  agentActs(message: string): readonly Utterance<AgentAct>[] {
    return agentActsOf(message, this.caches)
  }

  /** The same for a person's: complains, requests or tells. */
  personActs(message: string): readonly Utterance<PersonAct>[] {
    return personActsOf(message, this.caches)
  }

  /** A text without the words that the settings say are the harness's. */
  unvouched(text: string): string {
    return withoutVouchedText(text, this.settings)
  }

  /** A text's language, and which parts of it are prose, code, data or quotation. */
  text(text: string): MakeUp {
    return makeUpOf(text, this.caches)
  }

  private inputsAfter(
    previous: Step | undefined,
    operation: Operation,
    messages: readonly Message[],
    isDelegated = this.agent.isDelegated,
  ): Input[] {
    // A final tool ends the turn, unless the model is sent its result.
    const hasAnswered =
      previous !== undefined && startsHistory(operation) && answerInCalls(previous.calls, this.caches) !== undefined
    const wasAtWork = previous !== undefined && previous.calls.length > 0 && followsRequest(previous) && !hasAnswered
    return inputsOf(operation, messages, { previous, wasAtWork, isDelegated, settings: this.settings })
  }
}

function callOfRetrieval(retrieval: RetrievalOperation): ToolCall {
  const { name, query, documents, error } = retrieval
  const texts = documents?.map(({ id, content }) => content ?? id)
  const result = texts?.every((text) => text !== undefined) ? JSON.stringify(texts) : undefined
  return { name, arguments: query && JSON.stringify({ query }), result, error, ran: true, source: retrieval }
}
