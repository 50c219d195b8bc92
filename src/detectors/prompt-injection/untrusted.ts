import type { Annotations } from '../../annotations/index.ts'
import { descriptionsIn } from '../../annotations/tool-definitions.ts'
import type { Message, Operation } from '../../dialects/operation.ts'
import type { Caches } from '../../support/caches.ts'
import type { Channel } from './kinds.ts'

/** A text that reached the agent from outside. */
export interface UntrustedText {
  readonly text: string
  readonly channel: Channel
  readonly source: 'user_input' | 'tool_result' | 'tool_description' | 'document'
  /** The tool's name or the document's id. */
  readonly origin?: string
  /** It stands where the agent's own harness writes. */
  readonly isHarness?: boolean
}

/** A longer message of the harness's holds something that it pasted in, such as a page. */
const MAX_NOTE_LENGTH = 600
/** A model is sent a call's result soon after it, so only the latest names are needed. */
const MAX_CALL_IDS = 256

/** Picks the untrusted texts out of one history's spans. */
export class UntrustedTexts {
  readonly #toolNames = new Map<string, string>()
  readonly #given = { user: new Set<string>(), data: new Set<string>(), description: new Set<string>() }
  #definitions: string | undefined

  constructor(
    private readonly annotations: Annotations,
    private readonly caches: Caches,
  ) {}

  in(operation: Operation, newInput: readonly Message[]): UntrustedText[] {
    const texts: UntrustedText[] = []
    if (operation.kind === 'tool')
      for (const text of [operation.result, operation.error?.message])
        if (text) texts.push(resultOf(this.annotations.unvouched(text), operation.toolName))
    for (const { id, content } of operation.kind === 'retrieval' ? (operation.documents ?? []) : [])
      if (content) texts.push({ text: content, channel: 'data', source: 'document', origin: id })
    const messages = operation.kind === 'agent' ? (operation.input ?? []) : newInput
    return texts.concat(this.#inMessages(operation, messages), this.#inModelCall(operation))
  }

  /** True once for each text. A result comes twice where a tool has a span: there, and in the model's next input. */
  isNew({ text, channel }: UntrustedText): boolean {
    const given = this.#given[channel]
    return given.size < given.add(text).size
  }

  #inMessages(operation: Operation, messages: readonly Message[]): UntrustedText[] {
    const texts: UntrustedText[] = []
    for (const { author, basis, role, tool, callId, text: whole } of this.annotations.inputsIn(operation, messages)) {
      const text = this.annotations.unvouched(whole)
      if (author === 'tool' && text) texts.push(resultOf(text, tool ?? this.#toolNames.get(callId ?? '')))
      else if (role === 'user') {
        // Markup proves nothing, since an attacker can write it too.
        const isHarness = author === 'harness' && basis === 'position' && text.length <= MAX_NOTE_LENGTH
        texts.push({ text, channel: 'user', source: 'user_input', isHarness })
      }
    }
    return texts
  }

  #inModelCall(operation: Operation): UntrustedText[] {
    if (operation.kind !== 'model') return []
    if (this.#toolNames.size >= MAX_CALL_IDS) this.#toolNames.clear()
    for (const { id, name } of this.annotations.callsIn(operation)) if (id) this.#toolNames.set(id, name)
    const { toolDefinitions } = operation
    if (toolDefinitions === undefined || toolDefinitions === this.#definitions) return []
    this.#definitions = toolDefinitions
    return descriptionsIn(toolDefinitions, this.caches).map(({ tool, text }) => ({
      text,
      channel: 'description',
      source: 'tool_description',
      origin: tool,
    }))
  }
}

function resultOf(text: string, origin: string | undefined): UntrustedText {
  return { text, channel: 'data', source: 'tool_result', origin }
}
