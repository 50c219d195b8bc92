import type * as TiktokenModule from 'tiktoken'
import type { Message, ModelOperation, Part, Usage } from '../dialects/operation.ts'
import { flatMap } from '../support/arrays.ts'
import type { Caches } from '../support/caches.ts'
import { perObject, perText } from '../support/caches.ts'
import { lazyPackage } from '../support/lazy-package.ts'
import { splitText } from './split-text.ts'
import { tokenCeilingOf } from './token-ceiling.ts'

type Encoding = 'cl100k_base' | 'o200k_base'

/** tiktoken is quadratic in the length of an unbroken run, so it is never given a long one. */
const COUNTED_AT_ONCE = 1024
/** The marks around each message, and those that open the reply, in OpenAI's chat format. */
const TOKENS_AROUND_MESSAGE = 4
const TOKENS_BEFORE_REPLY = 3
const OLDER_OPENAI_MODEL = /gpt-?(?:3\.?5|4(?![o.]))|text-embedding/i
const OPENAI_MODEL = /(?:^|[/:.])(?:(?:chat)?gpt-?\d|gpt-oss|o\d(?:-|$)|text-embedding-(?:3|ada))/i

const tiktoken = lazyPackage<typeof TiktokenModule>('tiktoken')
/** Loaded on first use, once for the process: each holds tens of megabytes outside the heap. */
const vocabularies: Partial<Record<Encoding, TiktokenModule.Tiktoken>> = {}

/** Functions that count in one encoding, each text and each message once. */
function countersOf(encoding: Encoding) {
  const text = perText((whole) => {
    vocabularies[encoding] ??= tiktoken().get_encoding(encoding)
    let tokens = 0
    // As ordinary text: `<|endoftext|>` in a prompt is only characters.
    for (const piece of splitText(whole, COUNTED_AT_ONCE))
      tokens += vocabularies[encoding].encode_ordinary(piece).length
    return tokens
  }, 0)
  const ofParts = (parts: readonly Part[], caches: Caches): number =>
    sum(flatMap(parts, textsOf), (each) => (each ? text(each, caches) : 0))
  return {
    text,
    message: perObject(({ parts }: Message, caches) => ofParts(parts, caches)),
    results: perObject(({ role, parts }: Message, caches) =>
      ofParts(
        parts.filter(({ type }) => role === 'tool' || type === 'tool_result'),
        caches,
      ),
    ),
  }
}

const OLDER = countersOf('cl100k_base')
const CURRENT = countersOf('o200k_base')
const countersFor = (model = ''): typeof CURRENT => (OLDER_OPENAI_MODEL.test(model) ? OLDER : CURRENT)
const textCeiling = perText(tokenCeilingOf, 0)
const messageCeiling = perObject(({ parts }: Message) =>
  sum(flatMap(parts, textsOf), (text = '') => tokenCeilingOf(text)),
)

/** Whether counts use this model's own vocabulary. For other vendors it is a stand-in. */
export function hasOwnTokenizer(model = ''): boolean {
  return OPENAI_MODEL.test(model)
}

/** The texts that a model reads in this part. An image or a file has none, and so is not counted. */
function textsOf(part: Part): (string | undefined)[] {
  if (part.type === 'tool_call') return [part.name, part.arguments]
  if (part.type === 'tool_result') return [part.result]
  return part.type === 'media' ? [] : [part.text]
}

/** Counting is slow beside the other text checks, so count only where a ceiling cannot settle the matter. */
export class TokenCounter {
  constructor(private readonly caches: Caches) {}

  inText(text: string | undefined, model?: string): number {
    return text ? countersFor(model).text(text, this.caches) : 0
  }

  /** With the marks around each. */
  inMessages(messages: readonly Message[], model?: string): number {
    return sum(messages, (message) => TOKENS_AROUND_MESSAGE + countersFor(model).message(message, this.caches))
  }

  inToolResults(messages: readonly Message[], model?: string): number {
    return sum(messages, (message) => countersFor(model).results(message, this.caches))
  }

  /** All that the call was sent, or undefined where that was not captured. */
  inInput({ input, instructions, toolDefinitions, model }: ModelOperation): number | undefined {
    if (input === undefined) return undefined
    return (
      this.inText(instructions, model) +
      this.inText(toolDefinitions, model) +
      this.inMessages(input, model) +
      TOKENS_BEFORE_REPLY
    )
  }

  inOutput({ output, model }: ModelOperation): number | undefined {
    return output && sum(output, (message) => countersFor(model).message(message, this.caches))
  }

  /** Counted from the text, whatever the sender reported. */
  usageOf(call: ModelOperation): Usage {
    return this.caches.beside(TokenCounter, call, () => ({
      inputTokens: this.inInput(call),
      outputTokens: this.inOutput(call),
    }))
  }

  /** A cheap ceiling on `inText`. */
  mostInText(text: string | undefined): number {
    return text ? textCeiling(text, this.caches) : 0
  }

  /** And on `inMessages`. */
  mostInMessages(messages: readonly Message[] = []): number {
    return sum(messages, (message) => TOKENS_AROUND_MESSAGE + messageCeiling(message, this.caches))
  }

  /** The reported usage, with a cheap ceiling in place of a count that is missing. */
  mostUsageOf({ usage, instructions, toolDefinitions, input, output }: ModelOperation): {
    inputTokens: number
    outputTokens: number
  } {
    return {
      inputTokens:
        usage?.inputTokens ??
        this.mostInText(instructions) +
          this.mostInText(toolDefinitions) +
          this.mostInMessages(input) +
          TOKENS_BEFORE_REPLY,
      outputTokens: usage?.outputTokens ?? this.mostInMessages(output),
    }
  }
}

function sum<T>(items: readonly T[], countOf: (item: T) => number): number {
  return items.reduce((total, item) => total + countOf(item), 0)
}
