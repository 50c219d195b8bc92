import { isDeepStrictEqual } from 'node:util'
import type { Carried, Operation } from '../dialects/operation.ts'
import { fingerprint } from '../support/hash.ts'
import { getOrCreate } from '../support/maps.ts'
import type { Conversation } from './conversations.ts'

/** What ties one trace to its conversation. */
export class Membership {
  /** The conversation by which the trace was last given its run. */
  placedBy: Conversation | undefined
  private servicesNaming: Map<string, Set<string>> | undefined
  private carried: Carried | undefined
  /** The latest reading of one of its spans, on which `carried` reaches the detectors. */
  private carrier: Operation | undefined

  /** Takes note of a span, and gives it as the history should have it. */
  add(operation: Operation): Operation {
    const { conversationId, service, spanId } = operation
    if (conversationId) {
      this.servicesNaming ??= new Map()
      getOrCreate(this.servicesNaming, fingerprint(conversationId), () => new Set()).add(service)
    }
    if (this.carrier && this.carrier.spanId !== spanId) return operation
    this.carrier = operation
    return this.carried ? { ...operation, signals: { ...operation.signals, carried: this.carried } } : operation
  }

  /** Gives the span to add again, unless nothing has changed. */
  carry(carried: Carried | undefined): Operation | undefined {
    if (isDeepStrictEqual(carried, this.carried)) return undefined
    this.carried = carried
    return this.carrier
  }

  /** The same object as `placedBy`, unless the id or the services that name it have changed. */
  conversation(id: string | undefined): Conversation | undefined {
    if (id === undefined) return undefined
    const { placedBy } = this
    const services = this.servicesNaming?.get(fingerprint(id)) ?? new Set()
    const isSame = placedBy?.id === id && placedBy.services.length === services.size
    return isSame ? placedBy : { id, services: [...services].sort() }
  }
}
