import { useLayoutEffect, useState } from 'preact/hooks'

/** A value that components can follow. */
export class Signal<Value> {
  private readonly listeners = new Set<(value: Value) => void>()

  constructor(private current: Value) {}

  get value(): Value {
    return this.current
  }

  set(value: Value): void {
    this.current = value
    for (const listener of this.listeners) listener(value)
  }

  /** Gives the way to stop. */
  follow(listener: (value: Value) => void): () => void {
    this.listeners.add(listener)
    return () => this.listeners.delete(listener)
  }
}

export function useSignal<Value>(signal: Signal<Value>): Value {
  const [, setSeen] = useState(signal.value)
  useLayoutEffect(() => signal.follow(setSeen), [signal])
  return signal.value
}
