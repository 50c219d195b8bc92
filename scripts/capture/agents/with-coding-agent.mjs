import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const { HOME: home, CAPTURE_VARIANT: agent, OTEL_EXPORTER_OTLP_ENDPOINT: url } = process.env

const geminiSettings = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  model: { disableLoopDetection: true },
  tools: { core: ['read_file'] },
  privacy: { usageStatisticsEnabled: false },
  security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
  telemetry: { enabled: true, otlpEndpoint: url, otlpProtocol: 'http' },
}

const codexSettings = `
model = "gpt-4o"
model_provider = "stand-in"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.stand-in]
name = "stand-in"
base_url = "${url}/v1"
env_key = "OPENAI_API_KEY"

[otel]
log_user_prompt = true
metrics_exporter = "none"
exporter = { otlp-http = { endpoint = "${url}/v1/logs", protocol = "json" } }
`

const AGENTS = {
  gemini: { file: 'settings.json', settings: JSON.stringify(geminiSettings), flags: ['-m', 'gemini-2.5-flash', '-p'] },
  codex: { file: 'config.toml', settings: codexSettings, flags: ['exec', '--skip-git-repo-check'] },
}

const { file, settings, flags } = AGENTS[agent]
mkdirSync(join(home, `.${agent}`))
writeFileSync(join(home, `.${agent}`, file), settings)

// In place of the agent's own long prompt, which every model call would repeat.
const prompt = join(home, 'system.md')
writeFileSync(prompt, "You are a shop's support agent. Look orders up and tell the customer where they are.")

const cwd = join(home, 'orders')
mkdirSync(cwd)
writeFileSync(join(cwd, 'A-1042.txt'), 'No order matches A-1042.')
for (const number of [2001, 2002, 2003]) {
  writeFileSync(join(cwd, `B-${number}.txt`), `Order B-${number} has shipped, in a parcel of ${number % 97} items.`)
}

const program = join(import.meta.dirname, 'node_modules/.bin', agent)
for (const task of process.argv.slice(2)) {
  const env = { ...process.env, PATH: '/usr/bin:/bin', GEMINI_SYSTEM_MD: prompt }
  execFileSync(process.execPath, [program, ...flags, task], { cwd, env, stdio: ['ignore', 'inherit', 'inherit'] })
}
