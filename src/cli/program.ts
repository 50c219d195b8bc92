import { Command } from 'commander'
import { VERSION } from '../support/version.ts'
import { detectorsOption, examples, formatOption, lazy, severityOption, withConfig } from './options.ts'

/** Every command with its flags and help. What each does is in `commands/`. */
export function createProgram(): Command {
  const program = new Command('spanwatch')
    .description('Catches failing AI agents from their OpenTelemetry spans, while the run is still going.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help for usage.')
    .addHelpText('after', '\nExit codes: 0 done, 1 --fail-on was met or a check failed, 2 bad input or usage.')

  withConfig(program.command('analyze'))
    .description('check trace files, with no server')
    .argument('<files...>', 'trace files or folders of them; - is standard input')
    .addOption(formatOption())
    .addOption(severityOption('--fail-on <severity>', 'exit with 1 if a finding is this severe or worse'))
    .addOption(detectorsOption())
    .addHelpText(
      'after',
      examples('spanwatch analyze traces.json', 'spanwatch analyze traces/ --fail-on warning --format jsonl'),
    )
    .action(lazy(() => import('./commands/analyze.ts')))

  return program
}
