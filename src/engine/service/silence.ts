import type { Endings, SilentRun } from '../../detectors/service-check.ts'
import type { Finding } from '../../findings/finding.ts'
import type { Whereabouts } from '../../findings/from-incident.ts'
import { findingOf } from '../../findings/from-incident.ts'
import { Masker } from '../../findings/mask.ts'
import { Caches } from '../../support/caches.ts'
import { assertValid } from '../incident-log.ts'
import type { PlannedServiceCheck } from './checks.ts'

export function findingOnSilence(
  { detector, check, options }: PlannedServiceCheck<'silence'>,
  run: SilentRun,
  endings: Endings,
  where: Whereabouts,
): Finding {
  const { kind } = check
  const { last, spans } = run
  const described = check.describe(run, endings, options)
  const evidence = { ...described.evidence, spans }
  const incident = { ...described, kind, key: kind, onset: last, at: last, firstAt: last, evidence }
  assertValid(incident, detector)
  return new Masker(new Caches()).mask(findingOf(detector, incident, where), [{ operation: last }])
}
