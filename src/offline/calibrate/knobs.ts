import { isSettings, mergeSettings, type Settings, settingAt } from '../../config/merge.ts'
import type { Detector, Tunable } from '../../detectors/detector.ts'
import type { Finding } from '../../findings/finding.ts'
import { UserError } from '../../support/errors.ts'

/** A tunable option, with the values that it may take. */
export interface Knob {
  readonly detector: string
  readonly option: string
  readonly kinds?: readonly string[]
  readonly setting: number
  /** One for each level, from the keenest to the quietest. */
  readonly values: readonly number[]
}

/** A level for each knob. */
export type Levels = readonly number[]

export const TOP_LEVEL = 32
/** A range this wide is stepped by a factor. */
const WIDE_RATIO = 10
const SIGNIFICANT_DIGITS = 3

/** `options` is the `detectors` section of the config. */
export function knobsOf(detectors: readonly Detector[], options: Settings): Knob[] {
  return detectors.flatMap((detector) => {
    const { enabled: _, ...written } = (options[detector.name] ?? {}) as Settings
    return (detector.tunables ?? []).map((tunable) => knobOf(detector, tunable, written))
  })
}

function knobOf(detector: Detector, { option, kinds, quietest, keenest }: Tunable, written: Settings): Knob {
  const path = option.split('.')
  const valueWith = (settings: Settings): unknown =>
    path.reduce<unknown>((value, key) => (isSettings(value) ? value[key] : undefined), detector.options.parse(settings))
  const [setting, usual] = [valueWith(written), valueWith({})]
  if (typeof setting !== 'number' || typeof usual !== 'number')
    throw new UserError(`The detector ${detector.name} names "${option}" as tunable, which is no numeric option of it.`)
  const direction = Math.sign(quietest - (keenest ?? usual))
  // A setting that is quieter still is the user's choice, and stays.
  const isBeyond = (setting - quietest) * direction > 0
  const [from, to] = isBeyond ? [setting, setting] : [keenest ?? setting, quietest]
  const allows = (value: number) => detector.options.safeParse(mergeSettings(written, settingAt(path, value))).success
  const values = Array.from({ length: TOP_LEVEL + 1 }, (_, level) => {
    if (level === 0 || from === to) return from
    const value = Number(between(from, to, level / TOP_LEVEL).toPrecision(SIGNIFICANT_DIGITS))
    return allows(value) ? value : Math.round(value)
  })
  return { detector: detector.name, option, kinds, setting, values }
}

function between(from: number, to: number, share: number): number {
  const isWide = Math.min(from, to) >= 1 && Math.max(from / to, to / from) >= WIDE_RATIO
  return isWide ? from * (to / from) ** share : from + (to - from) * share
}

export function governs({ detector, kinds }: Knob, finding: Finding): boolean {
  return detector === finding.detector && (kinds?.includes(finding.kind) ?? true)
}

/** In the shape of the `detectors` section. */
export function settingsAt(knobs: readonly Knob[], levels: Levels): Settings {
  return mergeSettings(
    ...knobs.map(({ detector, option, values }, index) =>
      settingAt([detector, ...option.split('.')], values[levels[index] ?? 0]),
    ),
  )
}
