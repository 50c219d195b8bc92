import type { Operation } from './operation.ts'

const CAPTURE_VARIABLE = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT'
const FROM_THE_CLIENT = "instrument the model's client, whose messages hold the calls and their results"

const SWITCHES = new Map([
  [
    'otel-genai',
    `record it in the gen_ai.* attributes, which OpenTelemetry's own instrumentations do with ${CAPTURE_VARIABLE}=SPAN_ONLY (older ones take true, and need logs exported too)`,
  ],
  ['openinference', 'unset the OPENINFERENCE_HIDE_* variables, and the hide_* options of TraceConfig'],
  ['openllmetry', 'set TRACELOOP_TRACE_CONTENT=true'],
  ['vercel-ai', 'set recordInputs and recordOutputs to true in the telemetry options of the call'],
  ['pydantic-ai', 'pass include_content=True to InstrumentationSettings or logfire.instrument_pydantic_ai'],
  ['openlit', 'pass capture_message_content=True to openlit.init'],
  ['google-adk', `set ${CAPTURE_VARIABLE}=SPAN_ONLY, and leave ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS unset`],
  ['strands', 'remove gen_ai_unredacted_attributes from OTEL_SEMCONV_STABILITY_OPT_IN'],
  ['agent-framework', 'set ENABLE_SENSITIVE_DATA=true'],
  ['semantic-kernel', 'set SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS_SENSITIVE=true, and export logs'],
  ['langsmith', 'unset LANGSMITH_HIDE_INPUTS and LANGSMITH_HIDE_OUTPUTS'],
  ['langfuse', 'set LANGFUSE_OBSERVE_DECORATOR_IO_CAPTURE_ENABLED=true, and pass no mask to Langfuse'],
  ['mlflow', 'remove the span processors given to mlflow.tracing.configure that clear inputs and outputs'],
  ['litellm', `set ${CAPTURE_VARIABLE}=SPAN_AND_EVENT, and leave litellm.turn_off_message_logging unset`],
  ['haystack', 'set HAYSTACK_CONTENT_TRACING_ENABLED=true'],
  ['mastra', 'leave hideInput and hideOutput out of tracingOptions'],
  ['autogen', `AutoGen has no switch for it; ${FROM_THE_CLIENT}`],
  ['mcp', `MCP's SDK has no switch for it; ${FROM_THE_CLIENT}`],
  [
    'claude-code',
    'set OTEL_LOG_TOOL_DETAILS=1 and OTEL_LOG_ASSISTANT_RESPONSES=1, and for results also OTEL_LOG_TOOL_CONTENT=1, CLAUDE_CODE_ENHANCED_TELEMETRY_BETA=1 and OTEL_TRACES_EXPORTER=otlp',
  ],
  ['gemini-cli', 'set GEMINI_TELEMETRY_LOG_PROMPTS=true'],
  ['codex', 'set log_agent_responses = true under [otel] for final answers; Codex logs no other messages'],
])

const GENERAL_ADVICE =
  'record messages and tool calls in the gen_ai.* attributes, or name your own under `mapping` in the config'

/** What makes this dialect's sender record message content, as words that can follow "content capture is off: ". */
export function contentSwitchOf(dialect: string | undefined): string {
  return SWITCHES.get(dialect ?? '') ?? GENERAL_ADVICE
}

/** What makes this dialect's sender record token counts, as a sentence. */
export function usageSwitchOf(dialect: string | undefined): string {
  if (dialect === 'haystack') return 'Haystack records them only with the content.'
  return "Where OpenAI's API is streamed, set stream_options.include_usage."
}

/** False for a span that would show it if its sender's switch were off: OpenInference leaves a mark for what it hides. */
export function mayBeSwitchedOff({ dialect, gaps }: Operation): boolean {
  return dialect !== 'openinference' || (gaps?.includes('redacted') ?? false)
}

/** False for a sender that leaves out most of what the model says, whatever its switches. */
export function recordsAnswers(dialect: string | undefined): boolean {
  return dialect !== 'claude-code' && dialect !== 'codex'
}
