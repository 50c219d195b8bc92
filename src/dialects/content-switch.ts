const CAPTURE_VARIABLE = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT'

const SWITCHES = new Map([
  ['otel-genai', `set ${CAPTURE_VARIABLE}=SPAN_ONLY (older instrumentations take true, and need logs exported too)`],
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
  [
    'claude-code',
    'set OTEL_LOG_TOOL_DETAILS=1, and for results also OTEL_LOG_TOOL_CONTENT=1, CLAUDE_CODE_ENHANCED_TELEMETRY_BETA=1 and OTEL_TRACES_EXPORTER=otlp',
  ],
  ['gemini-cli', 'set GEMINI_TELEMETRY_LOG_PROMPTS=true'],
  ['codex', 'Codex logs only its tool calls, and has no switch for more'],
])

const GENERAL_ADVICE =
  'record messages and tool calls in the gen_ai.* attributes, or name your own under `mapping` in the config'

/** What makes this dialect's sender record message content, as words that can follow "content capture is off: ". */
export function contentSwitchOf(dialect: string | undefined): string {
  return SWITCHES.get(dialect ?? '') ?? GENERAL_ADVICE
}

/** False for a sender that never records what the model answered, whatever its switches. */
export function recordsAnswers(dialect: string | undefined): boolean {
  return dialect !== 'claude-code' && dialect !== 'codex'
}
