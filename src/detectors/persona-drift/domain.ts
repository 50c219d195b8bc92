import type { Models } from '../../models/types.ts'
import { cosine, nearest } from '../../models/vectors.ts'
import type { Role } from './role.ts'
import { FIELDS, SMALL_TALK, TOPICS } from './topics.ts'

/** How far a turn lies outside the role: by how much a topic that the role lacks fits it better than the role does. */
export interface Departure {
  readonly topic: string
  readonly margin: number
}

// Similarities here are scaled to the model: 0 is that of two unrelated topics, and 1 that of equal texts.
/** A role whose purpose is less near to every topic has no domain. */
const NAMES_A_DOMAIN = 0.3
const COVERS_A_TOPIC = 0.36

interface Topic {
  readonly name: string
  readonly vector: Float32Array
}

/** A role's place among the topics. */
export class Domain {
  readonly #own: readonly Float32Array[]
  readonly #outside: readonly Topic[]
  readonly #unrelated: number

  private constructor(own: readonly Float32Array[], outside: readonly Topic[], unrelated: number) {
    this.#own = own
    this.#outside = outside
    this.#unrelated = unrelated
  }

  /** Undefined for a general-purpose role, which has no domain to leave. */
  static async of(role: Role, extraTopics: readonly string[], models: Models): Promise<Domain | undefined> {
    if (role.purpose.length === 0) return undefined
    const vectors = await models.embed(TOPICS)
    const unrelated = meanOfUnrelated(vectors)
    const similarity = (vector: Float32Array, others: readonly Float32Array[]): number =>
      scaled(vector, others, unrelated)

    const ownFields = FIELDS.filter((field) => role.purpose.some((clause) => field.role.test(clause))).flatMap(
      ({ topics }) => topics,
    )
    const purpose = await models.embed(role.purpose)
    if (ownFields.length === 0 && !purpose.some((clause) => similarity(clause, vectors) >= NAMES_A_DOMAIN))
      return undefined

    const clauses = await models.embed([...role.clauses, ...extraTopics])
    const topics = vectors.map((vector, index) => ({ name: TOPICS[index] ?? '', vector }))
    const outside = topics.filter(
      ({ name, vector }) => !ownFields.includes(name) && similarity(vector, clauses) < COVERS_A_TOPIC,
    )
    const covered = topics.filter((topic) => !outside.includes(topic)).map(({ vector }) => vector)
    return new Domain([...clauses, ...covered, ...(await models.embed(SMALL_TALK))], outside, unrelated)
  }

  /** `ownWork` is what the agent has said from its own tools, which is in role whatever it is about. */
  departureOf(turn: Float32Array, ownWork: readonly Float32Array[] = []): Departure | undefined {
    const vectors = this.#outside.map(({ vector }) => vector)
    const topic = this.#outside[nearest(turn, vectors)?.index ?? -1]
    if (!topic) return undefined
    const margin =
      scaled(turn, [topic.vector], this.#unrelated) - scaled(turn, [...this.#own, ...ownWork], this.#unrelated)
    return { topic: topic.name, margin }
  }
}

function scaled(vector: Float32Array, others: readonly Float32Array[], unrelated: number): number {
  return ((nearest(vector, others)?.similarity ?? unrelated) - unrelated) / (1 - unrelated)
}

/** The mean cosine of topics half the list apart, which have nothing in common. */
function meanOfUnrelated(vectors: readonly Float32Array[]): number {
  const half = Math.floor(vectors.length / 2)
  const cosines = vectors.slice(0, half).map((vector, index) => cosine(vector, vectors[index + half] ?? vector))
  return cosines.reduce((sum, value) => sum + value, 0) / half
}
