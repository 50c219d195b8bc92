import { claudeCode } from '../coding-agents/claude-code.ts'
import { codex } from '../coding-agents/codex.ts'
import { STAND_INS } from '../coding-agents/from-logs.ts'
import { geminiCli } from '../coding-agents/gemini-cli.ts'
import type { Dialect } from '../dialect.ts'
import { googleAdk } from './google-adk.ts'
import { haystack } from './haystack.ts'
import { langfuse } from './langfuse.ts'
import { langSmith } from './langsmith.ts'
import { liteLlm } from './litellm.ts'
import { mastra } from './mastra.ts'
import { mcp } from './mcp.ts'
import { agentFramework, autoGen, semanticKernel } from './microsoft.ts'
import { mlflow } from './mlflow.ts'
import { openInference } from './openinference.ts'
import { openLit } from './openlit.ts'
import { openLlmetry } from './openllmetry.ts'
import { pydanticAi } from './pydantic-ai.ts'
import { strands } from './strands.ts'
import { vercelAi } from './vercel-ai.ts'

/** Where several match one span the later ones win, so those that decorate other libraries' spans come last. */
export const FRAMEWORKS: readonly Dialect[] = [
  mcp,
  agentFramework,
  autoGen,
  semanticKernel,
  googleAdk,
  strands,
  vercelAi,
  pydanticAi,
  haystack,
  mastra,
  claudeCode,
  geminiCli,
  codex,
  ...STAND_INS,
  openLit,
  openLlmetry,
  liteLlm,
  openInference,
  langSmith,
  langfuse,
  mlflow,
]
