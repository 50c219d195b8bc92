import { Command, Option } from 'commander'
import { VERSION } from '../support/version.ts'
import {
  detectorsOption,
  examples,
  formatOption,
  lazy,
  namedValue,
  pairsOption,
  pastMoment,
  positiveInteger,
  repeated,
  severityOption,
  share,
  whereOption,
  withConfig,
  withStorage,
  withStoredRuns,
} from './options.ts'

/** Every command with its flags and help. What each does is in `commands/`. */
export function createProgram(): Command {
  const program = new Command('spanwatch')
    .description('Catches failing AI agents from their OpenTelemetry spans, while the run is still going.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help for usage.')
    .addHelpText(
      'after',
      '\nExit codes: 0 done, 1 --fail-on was met or had nothing to judge, or a check failed, 2 bad input or usage.',
    )

  withStorage(program.command('serve'))
    .description('receive OTLP, store it, and report failing agents as they run')
    .option('--grpc <host:port>', 'where to receive OTLP over gRPC (default: 127.0.0.1:4317)')
    .option('--http <host:port>', 'where to receive OTLP over HTTP (default: 127.0.0.1:4318)')
    .option('--ui <host:port>', 'where to serve the page, /metrics, /healthz and /readyz (default: 127.0.0.1:4319)')
    .option('--forward <url>', 'OTLP endpoint, gRPC or HTTP, that gets each span once, with its findings')
    .option('--forward-header <name=value>', 'header for --forward; may be repeated', namedValue)
    .option('--findings-only', 'forward only the findings, as child spans')
    .option('--forward-logs <url>', 'OTLP endpoint for log records')
    .option('--forward-metrics <url>', "OTLP endpoint for our metrics and the senders' own")
    .option(
      '--webhook <url>',
      'post each incident here, in place of the configured webhooks; may be repeated',
      repeated,
    )
    .addOption(new Option('--log-format <format>', 'how to write the log and the findings').choices(['pretty', 'json']))
    .addOption(detectorsOption())
    .addHelpText(
      'after',
      examples('spanwatch serve', "spanwatch serve --forward http://localhost:14317   # Jaeger's OTLP port"),
    )
    .action(lazy(() => import('./commands/serve.ts')))

  withStorage(program.command('demo'))
    .description('play scripted agents, failing and healthy, through the real pipeline')
    .option('--grpc <host:port>', 'where to receive OTLP over gRPC (default: a free port)')
    .option('--http <host:port>', 'where to receive OTLP over HTTP (default: a free port)')
    .option('--ui <host:port>', 'where to serve the page (default: a free port)')
    .option('--forward <url>', 'OTLP endpoint that gets the spans, with their findings')
    .option('--stay', 'keep running afterwards (the default in a terminal)')
    .option('--no-stay', 'exit once the findings are shown')
    .option('--no-open', 'do not open the page in a browser')
    .addHelpText('after', '\nWithout --data or --clickhouse, its data is temporary.')
    .action(lazy(() => import('./commands/demo.ts')))

  withStorage(program.command('findings'))
    .description('list stored findings, newest first')
    .addOption(formatOption())
    .option('--since <time>', 'how long ago (30m, 12h, 7d), or a time in ISO 8601', pastMoment)
    .addOption(severityOption('--severity <severity>', 'this severe or worse'))
    .option('--detector <name>', 'from this detector')
    .option('--service <name>', 'in this service')
    .option('--agent <name>', 'of this agent')
    .addOption(whereOption())
    .option('--trace <id>', 'in this trace; its first digits are enough')
    .option('--all', 'retracted and superseded ones too')
    .option('--limit <n>', 'at most this many (default: 50, or all of them as jsonl)', positiveInteger)
    .addHelpText('after', examples('spanwatch findings --since 1h --severity warning'))
    .action(lazy(() => import('./commands/findings.ts')))

  withStorage(program.command('show'))
    .description('print one stored run, with its findings in place')
    .argument('<trace>', 'its trace id; the first digits are enough')
    .addOption(formatOption())
    .addHelpText('after', examples('spanwatch show 4bf92f35'))
    .action(lazy(() => import('./commands/show.ts')))

  withStorage(program.command('replay'))
    .description('check stored runs under other settings, and show which findings appear and vanish')
    .addOption(formatOption())
    .option('--since <time>', 'traces received since: how long ago (12h, 7d), or a time in ISO 8601', pastMoment)
    .option('--until <time>', 'traces received before', pastMoment)
    .option('--service <name>', 'traces of this service')
    .addOption(new Option('--trace <id>', 'this trace alone').conflicts(['since', 'until', 'service']))
    .addOption(detectorsOption())
    .option('--write', 'store the result; without this, nothing changes')
    .addHelpText('after', examples('spanwatch replay --config candidate.yaml --since 7d'))
    .action(lazy(() => import('./commands/replay.ts')))

  withConfig(program.command('analyze'))
    .description('check trace files, with no server')
    .argument('<files...>', 'trace files or folders of them; - is standard input')
    .addOption(formatOption())
    .addOption(
      severityOption('--fail-on <severity>', 'exit with 1 if a finding is this severe or worse, or nothing was judged'),
    )
    .addOption(detectorsOption())
    .addHelpText(
      'after',
      examples('spanwatch analyze traces.json', 'spanwatch analyze traces/ --fail-on warning --format jsonl'),
    )
    .action(lazy(() => import('./commands/analyze.ts')))

  withStorage(program.command('import'))
    .description("store and check traces that already exist, from files or a Collector's tables, with no alerts")
    .argument('[files...]', 'trace files or folders of them; - is standard input')
    .option('--from <url>', "ClickHouse with a Collector's tables, as http://USER:PASSWORD@HOST:8123/DATABASE")
    .option('--since <time>', 'only its rows from then on: how long ago (12h, 30d), or ISO 8601', pastMoment)
    .option('--until <time>', 'only its rows before then', pastMoment)
    .option('--service <name>', 'only its rows of this service')
    .addOption(new Option('--follow', 'go on importing its new rows').conflicts('until'))
    .addOption(pairsOption('--resource', 'set a resource attribute where it is missing', 'service.name=shop'))
    .addOption(formatOption())
    .addOption(detectorsOption())
    .addHelpText(
      'after',
      '\nRun it again to resume: nothing is stored twice. It exits with 2 if some input was left out.',
    )
    .addHelpText(
      'after',
      examples('spanwatch import exports/', 'spanwatch import --from http://localhost:8123/otel --since 30d --follow'),
    )
    .action(lazy(() => import('./commands/import.ts')))

  withStoredRuns(program.command('compare'))
    .description('set two sets of runs side by side: what got worse, and what differed')
    .argument('<base>', 'a trace file or folder; with --by, a value')
    .argument('<head>', 'the same, for the runs after the change')
    .addOption(
      new Option(
        '--by <attribute>',
        'compare stored runs by a dimension (version, model, prompt…) or any attribute',
      ).conflicts('detectors'),
    )
    .addOption(whereOption())
    .addOption(
      severityOption('--severity <severity>', 'count findings this severe or worse (default: warning)').conflicts(
        'failOn',
      ),
    )
    .addOption(
      severityOption('--fail-on <severity>', 'the same, and exit with 1 if they rose by more than chance explains'),
    )
    .addOption(formatOption('markdown'))
    .addOption(detectorsOption())
    .addHelpText(
      'after',
      examples(
        'spanwatch compare 1.4 1.5 --by version --since 7d',
        'spanwatch compare main/ branch/ --fail-on warning --format markdown',
      ),
    )
    .action(lazy(() => import('./commands/compare.ts')))

  withStoredRuns(program.command('calibrate'))
    .description('fit thresholds to healthy runs, and write a config for a chosen false-alarm rate')
    .argument('[files...]', 'trace files or folders of healthy runs; without any, the stored runs')
    .option('--rate <share>', 'share of healthy runs that may raise a warning, as 0.01 or 1%', share, 0.02)
    .option('-o, --output <file>', 'where to write the config (default: standard output)')
    .option('--labels <file>', 'leave out the runs that this file labels as faulty')
    .addOption(detectorsOption())
    .addHelpText('after', '\nIt exits with 1 if the runs are too few for the rate, or no thresholds meet it.')
    .addHelpText(
      'after',
      examples('spanwatch calibrate healthy/ --rate 1% -o spanwatch.yaml', 'spanwatch calibrate --since 7d'),
    )
    .action(lazy(() => import('./commands/calibrate.ts')))

  withStorage(program.command('eval'))
    .description('score each detector on labelled runs: precision, recall and what it missed')
    .argument('[files...]', 'trace files or folders of them; without any, the stored runs')
    .option('--labels <file>', 'JSON lines or CSV with trace_id and label, and perhaps detector and slice')
    .addOption(severityOption('--severity <severity>', 'a finding this severe or worse counts').default('warning'))
    .addOption(formatOption())
    .addOption(detectorsOption())
    .addHelpText('after', '\nStored findings that are marked right or wrong are labels too.')
    .addHelpText('after', examples('spanwatch eval traces/ --labels labels.csv --detectors loop,doom_loop'))
    .action(lazy(() => import('./commands/eval.ts')))

  withStoredRuns(program.command('audit'))
    .description('confirm by brute force that doom_loop missed no revisit, and list what was not searched')
    .argument('[trace]', 'only this trace; the first digits of its id are enough')
    .addOption(formatOption())
    .addHelpText('after', '\nIt exits with 1 on a miss or a gap.')
    .addHelpText('after', examples('spanwatch audit --since 24h --until 5m'))
    .action(lazy(() => import('./commands/audit.ts')))

  withStorage(program.command('query'))
    .description('run read-only SQL on the stored data')
    .argument('<sql>', 'one SELECT, SHOW, DESCRIBE or EXPLAIN, in the SQL of ClickHouse')
    .addOption(formatOption('csv'))
    .addHelpText(
      'after',
      '\nViews: findings, all_findings, traces, llm_calls, tool_calls, otel_traces, otel_logs, embeddings, embedding_uses, marks, searches.',
    )
    .addHelpText(
      'after',
      examples(
        'spanwatch query "SELECT time, detector, message FROM findings ORDER BY time DESC LIMIT 10"',
        'spanwatch query "DESCRIBE traces"',
      ),
    )
    .action(lazy(() => import('./commands/query.ts')))

  withStorage(program.command('mcp'))
    .description('let a coding assistant read the stored runs: a read-only MCP server on standard input and output')
    .addHelpText('after', examples('claude mcp add spanwatch -- spanwatch mcp --data /path/to/data'))
    .action(lazy(() => import('./commands/mcp.ts')))

  withStorage(program.command('erase'))
    .description('remove traces from the disk for good, with all that was derived from them')
    .argument('[traces...]', 'whole trace ids')
    .option('--conversation <ids...>', 'erase every trace of these conversations')
    .option('--service <name>', 'whose conversation, where several services use its id')
    .option('--dry-run', 'only count what would be erased')
    .addHelpText(
      'after',
      examples('spanwatch erase 0af7651916cd43dd8448eb211c80319c', 'spanwatch erase --conversation chat-42 --dry-run'),
    )
    .action(lazy(() => import('./commands/erase.ts')))

  withStorage(program.command('doctor'))
    .description('check the config, storage, models and destinations, and what the spans lack')
    .argument('[files...]', 'trace files or folders to look at, in place of recent stored spans')
    .option('--forward <url>', 'OTLP endpoint to try')
    .addHelpText('after', examples('spanwatch doctor', 'spanwatch doctor traces.json --config spanwatch.yaml'))
    .action(lazy(() => import('./commands/doctor.ts')))

  return program
}
