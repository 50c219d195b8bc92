import type { Address } from '../../support/net/address.ts'
import { Budget } from './budget.ts'
import type { ReceiverOptions } from './export-handler.ts'
import { startGrpcReceiver } from './grpc.ts'
import { startHttpReceiver } from './http.ts'

export type { Receiver, ReceiverOptions, Sink } from './export-handler.ts'
export type { RefusalReason } from './refusal.ts'
export { startGrpcReceiver, startHttpReceiver }

export interface ReceiversOptions extends Pick<ReceiverOptions, 'settings' | 'logger' | 'sink'> {
  grpc: Address
  http: Address
}

export interface Receivers {
  /** As bound, so with the real ports. */
  grpc: Address
  http: Address
  bytesInFlight(): number
  /** Stops listening, and resolves once the calls in flight have been answered. */
  close(): Promise<void>
}

/** Both receivers, under one budget. If either cannot start, neither is left running. */
export async function startReceivers(options: ReceiversOptions): Promise<Receivers> {
  const budget = new Budget(options.settings)
  const grpc = await startGrpcReceiver({ ...options, budget, address: options.grpc })
  const http = await startHttpReceiver({ ...options, budget, address: options.http }).catch(async (error) => {
    await grpc.close()
    throw error
  })
  return {
    grpc: grpc.address,
    http: http.address,
    bytesInFlight: () => budget.bytesInFlight,
    close: async () => void (await Promise.all([grpc.close(), http.close()])),
  }
}
