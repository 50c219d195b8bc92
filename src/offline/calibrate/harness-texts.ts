import type { Annotations } from '../../annotations/index.ts'
import type { Message } from '../../dialects/operation.ts'
import { digest } from '../../support/hash.ts'
import { getOrCreate } from '../../support/maps.ts'
import { createFinder } from '../../support/sensitive/find.ts'
import { replaceValues } from '../../support/sensitive/replace.ts'
import type { MappedRun } from '../analyze/runs.ts'

/** People say short things alike. */
const MIN_LENGTH = 60
const MIN_RUNS = 5
const MIN_SHARE = 0.1
const MAX_TEXT_LENGTH = 20_000
/** For each service. Past these, rare lines are forgotten and further messages are not kept. */
const MAX_LINES = 50_000
const MAX_MESSAGES = 500
const MAX_LEARNED = 50

/** A line with its numbers left open. A `*` of its own stands for any text too, which fits it. */
const templateOf = (line: string): string => line.replace(/\d+(?:[.,:]\d+)*/g, '*').replace(/\*+/g, '*')

class ServiceTexts {
  runs = 0
  private readonly runsWithLine = new Map<string, number>()
  /** As lines. Only those of which some line had come before. */
  private readonly messages = new Map<string, readonly string[]>()

  addRun(texts: ReadonlySet<string>): void {
    this.runs++
    const seen = new Set<string>()
    for (const text of texts) {
      const lines = text.split('\n').map(templateOf)
      const known = lines.filter((line) => line.trim() !== '' && this.runsWithLine.has(line)).join('\n')
      if (known.length >= MIN_LENGTH && this.messages.size < MAX_MESSAGES) this.messages.set(digest(known), lines)
      for (const line of lines) seen.add(line)
    }
    if (this.runsWithLine.size > MAX_LINES)
      for (const [line, runs] of this.runsWithLine) if (runs === 1) this.runsWithLine.delete(line)
    for (const line of seen) this.runsWithLine.set(line, (this.runsWithLine.get(line) ?? 0) + 1)
  }

  /** The stretches of lines that many runs share. */
  templates(): string[] {
    const least = Math.max(MIN_RUNS, MIN_SHARE * this.runs)
    const stretches = new Set<string>()
    for (const lines of this.messages.values()) {
      const marked = lines.map((line) =>
        line.trim() === '' || (this.runsWithLine.get(line) ?? 0) >= least ? line : '\0',
      )
      for (const stretch of marked.join('\n').split('\0'))
        stretches.add(
          stretch
            .replace(/^[\s*]+/, '')
            .trimEnd()
            .replace(/\*$/, ''),
        )
    }
    return [...stretches]
      .filter(({ length }) => length >= MIN_LENGTH)
      .sort((a, b) => b.length - a.length)
      .slice(0, MAX_LEARNED)
  }
}

/** Learns what a harness writes in the user's role: no two people type the same long text, run after run. */
export class HarnessTexts {
  private readonly findSecrets = createFinder({ secrets: true, personal: true })
  private readonly services = new Map<string, ServiceTexts>()

  constructor(private readonly annotations: Annotations) {}

  add(run: MappedRun): void {
    const operations = run.flatMap((trace) => trace.operations).filter((operation) => operation.kind === 'model')
    for (const service of new Set(operations.map((operation) => operation.service))) {
      const read = new Set<Message>()
      const texts = new Set<string>()
      for (const operation of operations.filter((each) => each.service === service)) {
        // The model's own messages tell which turns bring results.
        const messages = operation.input?.filter((message) => message.role === 'assistant' || !read.has(message)) ?? []
        for (const message of messages) read.add(message)
        if (!messages.some(({ role }) => role === 'user')) continue
        for (const { role, author, text } of this.annotations.inputsIn(operation, messages))
          if (role === 'user' && author !== 'tool') texts.add(this.withoutSecrets(this.annotations.unvouched(text)))
      }
      getOrCreate(this.services, service, () => new ServiceTexts()).addRun(texts)
    }
  }

  /** A config file gets shared. */
  private withoutSecrets(whole: string): string {
    const text = whole.slice(0, MAX_TEXT_LENGTH)
    return replaceValues(text, this.findSecrets(text), () => '*')
  }

  /** Those that the settings do not have yet. */
  get learned(): string[] {
    return [...new Set([...this.services.values()].flatMap((service) => service.templates()))]
  }
}
