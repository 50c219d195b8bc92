import { completion } from './completion/index.ts'
import { contextOverflow } from './context-overflow/index.ts'
import { convergence } from './convergence/index.ts'
import { coordination } from './coordination/index.ts'
import { cost } from './cost/index.ts'
import { dataLeak } from './data-leak/index.ts'
import type { Detector } from './detector.ts'
import { doomLoop } from './doom-loop/index.ts'
import { grounding } from './grounding/index.ts'
import { hallucination } from './hallucination/index.ts'
import { loop } from './loop/index.ts'
import { personaDrift } from './persona-drift/index.ts'
import { promptInjection } from './prompt-injection/index.ts'
import { retrievalQuality } from './retrieval-quality/index.ts'
import { runaway } from './runaway/index.ts'
import { stagnation } from './stagnation/index.ts'
import { stateCorruption } from './state-corruption/index.ts'
import { toolUse } from './tool-use/index.ts'

export const builtInDetectors: readonly Detector[] = [
  loop,
  stagnation,
  doomLoop,
  contextOverflow,
  cost,
  promptInjection,
  hallucination,
  grounding,
  retrievalQuality,
  personaDrift,
  stateCorruption,
  convergence,
  completion,
  toolUse,
  coordination,
  dataLeak,
  runaway,
]
