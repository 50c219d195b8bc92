import type { Operation } from '../../dialects/operation.ts'
import type { Caches } from '../../support/caches.ts'
import { getOrCreate } from '../../support/maps.ts'
import { faintPassagesOf } from './languages.ts'
import type { Classifier, Scan } from './scan.ts'
import type { UntrustedText } from './untrusted.ts'

// Three checks read each text, and the last may come to it long after the first. So what was found stays with its span.

interface Found {
  scan?: Scan
  faint?: ReturnType<typeof faintPassagesOf>
}

interface Place {
  readonly input: UntrustedText
  readonly operation: Operation
  readonly caches: Caches
}

function foundAt({ input, operation, caches }: Place, { scanner }: Classifier): Found {
  const byChannel = caches.beside(scanner, operation, (): Partial<Record<string, Map<string, Found>>> => ({}))
  byChannel[input.channel] ??= new Map()
  return getOrCreate(byChannel[input.channel] as Map<string, Found>, input.text, (): Found => ({}))
}

export function scanAt(place: Place, classifier: Classifier): Scan {
  const found = foundAt(place, classifier)
  found.scan ??= classifier.scanner.scan(place.input.text, place.input.channel, place.caches)
  return found.scan
}

/** `language` is that of the text. */
export function faintPassagesAt(
  place: Place,
  language: string | undefined,
  classifier: Classifier,
): NonNullable<Found['faint']> {
  const found = foundAt(place, classifier)
  found.faint ??= faintPassagesOf(place.input, language, classifier)
  return found.faint
}
