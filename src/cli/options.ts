import { type Command, InvalidArgumentError, Option } from 'commander'
import { SEVERITIES } from '../detectors/incident.ts'
import { UserError } from '../support/errors.ts'
import { parseMoment } from '../support/time.ts'

/** A command's module. `run` gets the arguments, then the options, and may give an exit code. */
// biome-ignore lint/suspicious/noExplicitAny: commander gives each command the arguments that it declared
type CommandModule = { run(...args: any[]): Promise<number | undefined> | Promise<void> }

/** A command's code is loaded only when it runs, so that `--help` starts at once. */
export function lazy(load: () => Promise<CommandModule>): (...args: unknown[]) => Promise<void> {
  return async (...args) => {
    process.exitCode = (await (await load()).run(...args)) ?? 0
  }
}

export function withConfig(command: Command): Command {
  return command.option('--config <file>', 'YAML file of settings')
}

/** Also `--config`. */
export function withStorage(command: Command): Command {
  return withConfig(command)
    .addOption(
      new Option('--data <dir>', 'directory of the embedded ClickHouse (default: .spanwatch)').conflicts('clickhouse'),
    )
    .option('--clickhouse <url>', 'ClickHouse server to use instead, as http://USER:PASSWORD@HOST:8123/DATABASE')
}

export function formatOption(...more: string[]): Option {
  return new Option('--format <format>', 'how to print').choices(['pretty', 'jsonl', ...more]).default('pretty')
}

export function severityOption(flags: string, description: string): Option {
  return new Option(flags, description).choices(SEVERITIES)
}

export function detectorsOption(): Option {
  return new Option('--detectors <names>', 'run only these, separated by commas').argParser(commaList)
}

function commaList(text: string): string[] {
  const names = text.split(',').flatMap((name) => name.trim() || [])
  if (names.length === 0) throw new InvalidArgumentError('Name at least one.')
  return names
}

export function repeated(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, text]
}

/** Gathers a repeated `NAME=VALUE`. The error is not commander's, which would print the value. */
export function namedValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf('=')
  if (at < 1) throw new UserError('A header must be written as NAME=VALUE.')
  return { ...earlier, [text.slice(0, at).trim()]: text.slice(at + 1) }
}

/** A repeated `NAME=VALUE`, of which `example` is one. */
export function pairsOption(flag: string, description: string, example: string): Option {
  const option = new Option(`${flag} <name=value>`, `${description}, as ${example}; may be repeated`)
  return option.argParser((text, earlier: Record<string, string> = {}) => {
    if (text.indexOf('=') < 1) throw new InvalidArgumentError(`Write it as NAME=VALUE, such as ${example}.`)
    return namedValue(text, earlier)
  })
}

export function whereOption(): Option {
  return pairsOption('--where', 'only where a dimension has this value', 'version=1.4')
}

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.')
  return Number(text)
}

/** A time in the past, as how long ago (`90m`, `7d`) or in ISO 8601. */
export function pastMoment(text: string): Date {
  const moment = parseMoment(text, Date.now())
  if (!moment)
    throw new InvalidArgumentError('Say how long ago (30m, 12h, 7d), or give a time such as 2026-12-01T09:00Z.')
  return moment
}

/** `0.01` or `1%`. */
export function share(text: string): number {
  const value = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text)
  if (!(value > 0 && value < 1)) throw new InvalidArgumentError('It must be between 0 and 1, as 0.01 or 1%.')
  return value
}

/** Also `--data`, `--clickhouse` and `--config`. */
export function withStoredRuns(command: Command): Command {
  return withStorage(command)
    .option('--service <name>', 'only the stored runs of this service')
    .option('--since <time>', 'only stored runs from then on: how long ago (30m, 12h, 7d), or ISO 8601', pastMoment)
    .option('--until <time>', 'only stored runs before then', pastMoment)
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`
}
