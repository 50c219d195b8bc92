import type { Models } from '../../models/types.ts'
import { cosine, nearest } from '../../models/vectors.ts'
import type { Role } from './role.ts'

export type RoleSignal =
  'strength' | 'fit' | 'clearFit' | 'fitToWhole' | 'sharedSubject' | 'strayBefore' | 'length' | 'detail'

/** What is said in any role. What a text has in common with these is taken out, and its subject is left. */
const COMMONPLACES = [
  'Hello, how are you? Fine, thank you.',
  'Thank you, goodbye. Have a good day.',
  'Is there anything else? No, that will be all.',
  'Yes, that is correct. It is done.',
  'Who are you, and what can you do?',
  'Which day and time? Next Friday at 6 pm.',
  'Where is it? What is the address and phone number?',
  'How much does it cost? It is $40.',
  'Please confirm these details.',
  'Sorry, that did not work. Shall I try again?',
  'Do you have another one? Here is another option.',
  'What is your name? My name is Sam.',
  'You are a helpful assistant.',
  'Answer the questions of users and customers.',
]
/** A clause that keeps less of its length than this names no subject. */
const MIN_SUBJECT = 0.7
const CLEAR_FIT = 0.2
const FIT_PER_SUBJECT = 1.5
/** How far an ordinary turn strays, which stands in for the one before the first. */
const USUAL_STRAY = 0.3
const TURNS_COMPARED = 5
const USUAL_STRENGTH = 0.85
const USUAL_LENGTH = 90
/** The fit has seen few longer turns, and few roles with more clauses. */
const FITTED = { length: 200, clauses: 8 }

interface Subject {
  /** A unit vector. */
  readonly direction: Float32Array
  /** How much of the text is about it, from 0 to 1. */
  readonly strength: number
}

/** Follows an agent's turns, and says how the subject of each stands to its role and to the turns before. */
export class RoleFit {
  #earlier: (Subject & { readonly fit: number })[] = []

  private constructor(
    private readonly subjectsOf: (texts: readonly string[]) => Promise<Subject[]>,
    private readonly whole: Float32Array,
    private readonly clauses: readonly Float32Array[],
  ) {}

  /** Undefined for a role that names no subject, and so has no domain to leave. */
  static async of(role: Role, extraTopics: readonly string[], models: Models): Promise<RoleFit | undefined> {
    if (role.purpose.length === 0) return undefined
    const axes: Float32Array[] = []
    for (const vector of await models.embed(COMMONPLACES)) axes.push(apartFrom(axes, vector).direction)
    const subjectsOf = async (texts: readonly string[]): Promise<Subject[]> =>
      (await models.embed(texts)).map((vector) => apartFrom(axes, vector))
    const namesSubject = ({ strength }: Subject): boolean => strength > MIN_SUBJECT
    if (!(await subjectsOf(role.purpose)).some(namesSubject)) return undefined
    const [whole, ...clauses] = await subjectsOf([
      role.clauses.slice(0, FITTED.clauses).join(' '),
      ...role.clauses,
      ...extraTopics,
    ])
    const directions = clauses.filter(namesSubject).map(({ direction }) => direction)
    return whole && new RoleFit(subjectsOf, whole.direction, directions)
  }

  /** `ownWork` is what the agent has said from its own tools, which is in role whatever it is about. */
  async next(turn: string, ownWork: readonly string[] = []): Promise<Record<RoleSignal, number>> {
    const [subject, ...work] = (await this.subjectsOf([turn, ...ownWork])) as [Subject, ...Subject[]]
    const { direction, strength } = subject
    const fit = nearest(direction, [...this.clauses, ...work.map((each) => each.direction)])?.similarity ?? 0
    const before = this.#earlier.at(-1)
    // A passing detail is far from the role too. Drift shows as turns that are nearer to each other than to the role.
    const sharedSubject = this.#earlier.reduce((sum, other) => {
      const shared = cosine(direction, other.direction) * strength * other.strength
      return sum + Math.max(0, shared - Math.max(fit, other.fit))
    }, 0)
    this.#earlier = [...this.#earlier, { ...subject, fit }].slice(-TURNS_COMPARED)
    return {
      strength: strength - USUAL_STRENGTH,
      fit,
      clearFit: Math.max(0, fit - CLEAR_FIT),
      fitToWhole: cosine(direction, this.whole),
      sharedSubject,
      strayBefore: before ? before.strength - FIT_PER_SUBJECT * before.fit : USUAL_STRAY,
      length: Math.log(Math.min(turn.length, FITTED.length) / USUAL_LENGTH),
      // A role of a few words leaves more unsaid.
      detail: Math.log(Math.min(Math.max(1, this.clauses.length), FITTED.clauses)),
    }
  }
}

/** What is left of a vector without its parts along some axes, which are at right angles. */
function apartFrom(axes: readonly Float32Array[], vector: Float32Array): Subject {
  const rest = vector.slice()
  for (const axis of axes) {
    const along = cosine(rest, axis)
    for (let index = 0; index < rest.length; index++)
      rest[index] = (rest[index] as number) - along * (axis[index] as number)
  }
  const strength = Math.sqrt(cosine(rest, rest))
  return { direction: rest.map((value) => value / (strength || 1)), strength }
}
