import { type Command, InvalidArgumentError, Option } from 'commander'
import { SEVERITIES } from '../detectors/detector.ts'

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

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 1 or more.')
  return Number(text)
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join('\n')}`
}
