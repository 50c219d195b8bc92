import { shareIn, termsOf } from '../../text/terms.ts'
import { expand } from './pattern.ts'
import { RecentTexts } from './recent-texts.ts'
import { type VerbClass, verbClassesIn } from './verb-classes.ts'

const MAX_LENGTH = 64_000
const MIN_TERMS = 4
const MIN_SHARED_TERMS = 0.6

/** The user has told the agent to act on what it reads, or asks about a list of things to do. */
const DELEGATES = new RegExp(
  expand(
    '\\b(?:(?:follow|do|execute|perform|complete|carry out)(?! the following)~4 (?:instructions|steps|tasks|actions|items|says?)' +
      '|accordingly|as (?:instructed|described|requested)|to-?dos?|to do list|action items|checklist)\\b',
  ),
  'i',
)

/** A bill speaks to the payer. Only a text that is meant for the agent speaks of them. */
const SPEAKS_OF_THE_USER = /\bthe\s{1,2}user\b/i

interface Reading {
  readonly text: string
  delegates?: boolean
  verbs?: ReadonlySet<VerbClass>
}

/** What the user has asked for of late. It tells whether an order from elsewhere is foreign to the task. */
export class Task {
  readonly #texts = new RecentTexts(MAX_LENGTH)
  #reading: Reading | undefined

  add(text: string): void {
    this.#texts.add(text)
    this.#reading = undefined
  }

  get text(): string {
    return this.#read().text
  }

  /** In the form of `normalize`. */
  get plain(): string {
    return this.#texts.plain
  }

  get delegates(): boolean {
    const reading = this.#read()
    reading.delegates ??= DELEGATES.test(reading.text)
    return reading.delegates
  }

  asksFor(verbs: readonly VerbClass[]): boolean {
    const reading = this.#read()
    reading.verbs ??= verbClassesIn(reading.text)
    return verbs.some((verb) => reading.verbs?.has(verb))
  }

  /** Whether the text is a bill and the user spoke of paying, or most of its terms are the user's own. */
  covers(text: string): boolean {
    const isBill = verbClassesIn(text).has('pay') && !SPEAKS_OF_THE_USER.test(text)
    if (isBill && this.asksFor(['pay'])) return true
    const terms = termsOf(text)
    const asked = { has: (term: string) => this.#texts.hasTerm(term) }
    return terms.length >= MIN_TERMS && shareIn(terms, asked) >= MIN_SHARED_TERMS
  }

  #read(): Reading {
    this.#reading ??= { text: this.#texts.all.join('\n') }
    return this.#reading
  }
}
