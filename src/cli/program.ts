import { Command } from 'commander'
import { VERSION } from '../support/version.ts'
import { detectorsOption, examples, formatOption, lazy, severityOption, withConfig, withStorage } from './options.ts'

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

  withStorage(program.command('query'))
    .description('run read-only SQL on the stored data')
    .argument('<sql>', 'one SELECT, SHOW, DESCRIBE or EXPLAIN, in the SQL of ClickHouse')
    .addOption(formatOption('csv'))
    .addHelpText(
      'after',
      '\nViews: findings, all_findings, traces, otel_traces, otel_logs, embeddings, embedding_uses, marks.',
    )
    .addHelpText(
      'after',
      examples(
        'spanwatch query "SELECT time, detector, message FROM findings ORDER BY time DESC LIMIT 10"',
        'spanwatch query "DESCRIBE traces"',
      ),
    )
    .action(lazy(() => import('./commands/query.ts')))

  withStorage(program.command('erase'))
    .description('remove traces from the disk for good, with all that was derived from them')
    .argument('[traces...]', 'whole trace ids')
    .option('--conversation <ids...>', 'erase every trace of these conversations')
    .option('--dry-run', 'only count what would be erased')
    .addHelpText(
      'after',
      examples('spanwatch erase 0af7651916cd43dd8448eb211c80319c', 'spanwatch erase --conversation chat-42 --dry-run'),
    )
    .action(lazy(() => import('./commands/erase.ts')))

  return program
}
