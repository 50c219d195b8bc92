import { createSetup } from '../../config/setup.ts'
import type { LocalModels } from '../../models/index.ts'
import { UserError } from '../../support/errors.ts'
import { plural } from '../../support/text.ts'
import { type CommandContext, type CommonOptions, contextOf, modelsOf } from '../context.ts'
import { checkDestinations } from '../doctor/destinations.ts'
import { type Diagnosis, renderDiagnosis } from '../doctor/diagnosis.ts'
import { reportServices } from '../doctor/services.ts'
import { checkStorage } from '../doctor/storage.ts'
import { readFiles } from '../read-files.ts'
import { colors, print, safe } from '../terminal.ts'

interface Options extends CommonOptions {
  readonly forward?: string
}

type Tell = (...diagnoses: readonly Diagnosis[]) => Promise<void>

export async function run(files: string[], options: Options): Promise<number> {
  const told: Diagnosis[] = []
  const tell: Tell = (...diagnoses) => {
    told.push(...diagnoses)
    return print(...diagnoses.flatMap(renderDiagnosis))
  }
  await print(colors.bold('Set-up'))
  const context = await checkConfig(options, tell)
  if (context) await examine(context, files, tell)
  const count = (status: Diagnosis['status']) => told.filter((diagnosis) => diagnosis.status === status).length
  await print('', `${plural(count('failed'), 'check')} failed, ${plural(count('warning'), 'warning')}.`)
  return count('failed') > 0 ? 1 : 0
}

async function checkConfig(options: Options, tell: Tell): Promise<CommandContext | undefined> {
  try {
    const context = await contextOf(options, { forward: { url: options.forward } })
    const text = options.config ?? process.env.SPANWATCH_CONFIG ?? 'No file: defaults, flags and SPANWATCH_* variables.'
    await tell({ status: 'ok', subject: 'config', text })
    return context
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    await tell({ status: 'failed', subject: 'config', text: error.message })
    return undefined
  }
}

async function examine(context: CommandContext, files: readonly string[], tell: Tell): Promise<void> {
  const { diagnoses, recent } = await checkStorage(context, files.length === 0)
  await tell(...diagnoses)
  const models = modelsOf(context)
  try {
    await tell(await checkModels(context, models), ...(await checkDestinations(context.config)))
    const batches = recent ? [recent] : readFiles(files, context.logger)
    const services = await reportServices(batches, createSetup(context.config, models))
    for (const [service, report] of services) {
      await print('', colors.bold(`Service ${safe(service)}`))
      await tell(...report.diagnoses())
    }
    if (services.length === 0)
      await print('', 'No spans to look at. Send some to "spanwatch serve", or name trace files.')
  } finally {
    await models.close()
  }
}

async function checkModels({ config }: CommandContext, models: LocalModels): Promise<Diagnosis> {
  const status = await models.status()
  if (status.available) return { status: 'ok', subject: 'models', text: `${status.model} is ready.` }
  return { status: config.models.enabled ? 'failed' : 'none', subject: 'models', text: status.reason }
}
