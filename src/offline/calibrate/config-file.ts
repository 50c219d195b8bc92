import { randomUUID } from 'node:crypto'
import { accessSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { isSettings } from '../../config/merge.ts'
import { readYamlFile } from '../../config/yaml-file.ts'
import { messageOf, UserError } from '../../support/errors.ts'

const SETTINGS_NAMED = 3
const PERMISSIONS = 0o777

/** The file that `calibrate -o` writes. Nothing in it but thresholds is ever lost. */
export class ConfigFile {
  readonly exists: boolean
  /** The config that is calibrated and copied: the one that the user named, or else this file itself. */
  readonly base: string | undefined

  /** Throws `UserError` at once, so that no work is lost to a wrong path. */
  constructor(
    readonly path: string,
    named: string | undefined,
  ) {
    const stats = this.writing(() => statSync(path, { throwIfNoEntry: false }))
    this.writing(() => accessSync(stats ? path : dirname(path), constants.W_OK))
    this.exists = stats?.isFile() === true && stats.size > 0
    this.base = named ?? (this.exists ? path : undefined)
    const lost = this.exists && named !== undefined ? settingsOnlyIn(readYamlFile(path), readYamlFile(named)) : []
    if (lost.length > 0)
      throw new UserError(
        `${path} has settings that ${named} has not, such as ${lost.slice(0, SETTINGS_NAMED).join(', ')}. ` +
          'Name another file with -o, or remove this one.',
      )
  }

  write(text: string): void {
    if (this.exists) this.replace(text)
    // The config that it copies may hold a password.
    else this.writing(() => writeFileSync(this.path, text, { mode: this.base ? 0o600 : 0o666 }))
  }

  /** By renaming, so that a full disk leaves the old file whole. */
  private replace(text: string): void {
    const target = realpathSync(this.path)
    const temporary = `${target}.${randomUUID()}`
    try {
      this.writing(() => {
        writeFileSync(temporary, text, { mode: statSync(target).mode & PERMISSIONS, flush: true })
        renameSync(temporary, target)
      })
    } finally {
      rmSync(temporary, { force: true })
    }
  }

  private writing<T>(act: () => T): T {
    try {
      return act()
    } catch (error) {
      throw new UserError(`Cannot write ${this.path}: ${messageOf(error)}.`)
    }
  }
}

/** The paths of the values in `own` that `other` lacks or has otherwise, but for the detectors' thresholds. */
function settingsOnlyIn(own: unknown, other: unknown, path: readonly string[] = []): string[] {
  if (isSettings(own))
    return Object.entries(own).flatMap(([key, value]) =>
      settingsOnlyIn(value, isSettings(other) ? other[key] : undefined, [...path, key]),
    )
  const isThreshold = path[0] === 'detectors' && typeof own === 'number'
  return own === undefined || isThreshold || isDeepStrictEqual(own, other) ? [] : [path.join('.') || 'its text']
}
