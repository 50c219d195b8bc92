// Every fixture in test/fixtures/frameworks: the libraries, the program and the settings that make it.

export const LOOPING = 'Where is order A-1042?'
export const HEALTHY = 'Have my three latest orders shipped?'
export const PARALLEL = 'Check my three latest orders, all at once.'
export const LONG = 'Has every open order shipped?'

type Variables = Readonly<Record<string, string>>

export interface Program {
  readonly environment: keyof typeof ENVIRONMENTS
  readonly file: string
  readonly variant?: string
  /** The looping task and then the healthy one, unless given. */
  readonly tasks?: readonly string[]
  readonly variables?: Variables
  /** Where given, the looping task is also captured with content off, by these variables, as NAME-no-content. */
  readonly withoutContent?: Variables
}

const OTEL = ['opentelemetry-sdk==1.45.2', 'opentelemetry-exporter-otlp-proto-http==1.45.2']
/** Some instrumentations import it without depending on it. */
const HTTPX = 'httpx==0.29.0'
const OPENAI = 'openai==3.76.1'
const LANGCHAIN = ['langchain==1.7.1', 'langgraph==1.3.6', 'langchain-openai==1.8.11']
const NEWER_OTEL = ['opentelemetry-sdk==1.46.2', 'opentelemetry-exporter-otlp-proto-http==1.46.2']
const OPENINFERENCE_OPENAI = 'openinference-instrumentation-openai==0.1.81'
const NODE_COMMON = ['@opentelemetry/sdk-node@0.223.3', 'zod@4.6.7']

export const ENVIRONMENTS = {
  'otel-openai': [
    ...OTEL,
    OPENAI,
    HTTPX,
    'opentelemetry-instrumentation-openai-v2==2.4b0',
    'opentelemetry-util-genai==0.4b0',
  ],
  'otel-genai-openai': [...OTEL, OPENAI, HTTPX, 'opentelemetry-instrumentation-genai-openai==1.3b0'],
  openinference: [
    ...OTEL,
    ...LANGCHAIN,
    'openai-agents==0.28.0',
    HTTPX,
    'opentelemetry-instrumentation==0.66b2',
    'openinference-instrumentation-langchain==0.1.90',
    OPENINFERENCE_OPENAI,
    'openinference-instrumentation-openai-agents==2.6.0',
  ],
  openllmetry: [OPENAI, 'anthropic==2.25.0', HTTPX, 'traceloop-sdk==0.62.4'],
  'openllmetry-langgraph': [...LANGCHAIN, HTTPX, 'traceloop-sdk==0.62.4'],
  'openllmetry-0.47': [
    'opentelemetry-sdk==1.37.0',
    'opentelemetry-exporter-otlp-proto-http==1.37.0',
    'opentelemetry-instrumentation==0.58b0',
    'openai==1.109.1',
    'opentelemetry-instrumentation-openai==0.47.0',
    'opentelemetry-semantic-conventions-ai==0.4.13',
  ],
  'pydantic-ai': ['pydantic-ai-slim[openai]==2.82.0', 'logfire==6.2.0'],
  'google-adk': [...OTEL, 'google-adk==2.17.1'],
  strands: [...OTEL, 'strands-agents[openai]==1.70.0'],
  openlit: ['openlit==1.45.0', 'openai==2.54.0', 'anthropic==0.125.0'],
  'agent-framework': [...OTEL, 'agent-framework-core==1.26.0', 'agent-framework-openai==1.18.2'],
  'semantic-kernel': [...OTEL, 'semantic-kernel==1.45.0'],
  langsmith: [...OTEL, ...LANGCHAIN, 'langsmith[otel]==0.18.3'],
  langfuse: [OPENAI, 'langfuse==5.3.0'],
  mlflow: [...OTEL, OPENAI, 'mlflow-skinny==3.18.2'],
  smolagents: [...NEWER_OTEL, 'smolagents[openai]==1.26.0', 'openinference-instrumentation-smolagents==0.1.43'],
  llamaindex: [
    ...NEWER_OTEL,
    'llama-index-core==0.14.26',
    'llama-index-llms-openai==0.9.1',
    'openinference-instrumentation-llama-index==4.6.1',
  ],
  dspy: [...NEWER_OTEL, 'dspy==3.5.1', 'litellm==1.115.1', 'openinference-instrumentation-dspy==0.1.48'],
  haystack: [...NEWER_OTEL, 'haystack-ai==3.4.1', 'opentelemetry-haystack==2.0.0'],
  crewai: [...NEWER_OTEL, 'crewai==1.15.44', 'openinference-instrumentation-crewai==1.1.21', OPENINFERENCE_OPENAI],
  autogen: [...NEWER_OTEL, 'autogen-agentchat==0.7.5', 'autogen-ext[openai]==0.7.5', OPENINFERENCE_OPENAI],
  agno: [...NEWER_OTEL, 'agno==3.1.10', 'openai==3.77.0', 'openinference-instrumentation-agno==1.0.15'],
  mcp: [...NEWER_OTEL, 'mcp==2.4.1', 'openai==3.77.0', OPENINFERENCE_OPENAI],
  'langgraph-js': [
    ...NODE_COMMON,
    'langchain@1.6.7',
    '@langchain/core@1.5.1',
    '@langchain/langgraph@1.7.5',
    '@langchain/openai@1.5.8',
    '@arizeai/openinference-instrumentation-langchain@4.2.1',
  ],
  mastra: [
    'zod@4.6.7',
    '@mastra/core@1.85.0',
    '@mastra/observability@1.23.1',
    '@mastra/otel-exporter@1.5.1',
    '@opentelemetry/exporter-trace-otlp-http@0.223.3',
    '@ai-sdk/openai@3.0.141',
  ],
  'vercel-ai': [...NODE_COMMON, 'ai@7.0.185', '@ai-sdk/openai@4.0.127', '@ai-sdk/otel@1.0.185'],
  'gemini-cli': ['@google/gemini-cli@0.72.0'],
  codex: ['@openai/codex@0.177.3'],
  'vercel-ai-6': [...NODE_COMMON, 'ai@6.0.343', '@ai-sdk/openai@3.0.141'],
}

const CAPTURE = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT'
const LATEST = { OTEL_SEMCONV_STABILITY_OPT_IN: 'gen_ai_latest_experimental' }
const HIDDEN = { OPENINFERENCE_HIDE_INPUTS: 'true', OPENINFERENCE_HIDE_OUTPUTS: 'true' }
const ADK_LEGACY = { ADK_TELEMETRY_SCHEMA_VERSION_OPT_IN: '1' }
const KERNEL = 'SEMANTICKERNEL_EXPERIMENTAL_GENAI_ENABLE_OTEL_DIAGNOSTICS'

const otelOpenAi = { environment: 'otel-openai', file: 'with_otel_openai.py' } as const
const langGraph = { environment: 'openinference', file: 'with_openinference_langgraph.py' } as const
const openAiAgents = { environment: 'openinference', file: 'with_openinference_openai_agents.py' } as const
const openLlmetry = { environment: 'openllmetry', file: 'with_openllmetry.py' } as const
const pydanticAi = { environment: 'pydantic-ai', file: 'with_pydantic_ai.py' } as const
const googleAdk = { environment: 'google-adk', file: 'with_google_adk.py' } as const
const strands = { environment: 'strands', file: 'with_strands.py' } as const
const openLit = { environment: 'openlit', file: 'with_openlit.py' } as const
const geminiCli = { environment: 'gemini-cli', file: 'with-coding-agent.mjs', variant: 'gemini' } as const
const langSmith = {
  environment: 'langsmith',
  file: 'with_langsmith.py',
  variables: { LANGSMITH_TRACING: 'true', LANGSMITH_OTEL_ENABLED: 'true', LANGSMITH_OTEL_ONLY: 'true' },
} as const
const liteLlm = { environment: 'dspy', file: 'with_litellm.py' } as const
const langGraphJs = { environment: 'langgraph-js', file: 'with-langgraph.mjs' } as const
const vercelAi = { environment: 'vercel-ai', file: 'with-vercel-ai.mjs' } as const

export const PROGRAMS: Readonly<Record<string, Program>> = {
  'otel-openai': { ...otelOpenAi, variables: { [CAPTURE]: 'true' }, withoutContent: { [CAPTURE]: 'false' } },
  'otel-openai-latest': {
    ...otelOpenAi,
    environment: 'otel-genai-openai',
    variant: 'latest',
    variables: { [CAPTURE]: 'EVENT_ONLY' },
    withoutContent: { [CAPTURE]: 'NO_CONTENT' },
  },
  'openinference-langgraph': {
    ...langGraph,
    withoutContent: HIDDEN,
  },
  'openinference-langgraph-twice': { ...langGraph, variant: 'twice' },
  'openinference-langgraph-long': { ...langGraph, tasks: [LONG] },
  'openinference-langgraph-state': { ...langGraph, variant: 'state', tasks: [] },
  'openinference-langgraph-conversation': { ...langGraph, variant: 'conversation', tasks: [HEALTHY, HEALTHY] },
  'openinference-openai-agents': openAiAgents,
  'openinference-openai-agents-twice': { ...openAiAgents, variant: 'twice' },
  'openinference-openai-agents-team': { ...openAiAgents, variant: 'team', tasks: [LOOPING] },
  openllmetry: { ...openLlmetry, withoutContent: { TRACELOOP_TRACE_CONTENT: 'false' } },
  'openllmetry-anthropic': { ...openLlmetry, variant: 'anthropic' },
  'openllmetry-langgraph': { ...openLlmetry, environment: 'openllmetry-langgraph', variant: 'langgraph' },
  'openllmetry-langgraph-state': { ...openLlmetry, environment: 'openllmetry-langgraph', variant: 'state', tasks: [] },
  'openllmetry-0.47': { environment: 'openllmetry-0.47', file: 'with_openllmetry_indexed.py' },
  'openllmetry-0.47-long': { environment: 'openllmetry-0.47', file: 'with_openllmetry_indexed.py', tasks: [LONG] },
  'pydantic-ai': { ...pydanticAi, withoutContent: {} },
  'pydantic-ai-logfire': { ...pydanticAi, variant: 'logfire' },
  'pydantic-ai-team': { ...pydanticAi, variant: 'team', tasks: [LOOPING] },
  'pydantic-ai-cut': { ...pydanticAi, variables: { OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT: '400' } },
  'google-adk': { ...googleAdk, variables: { [CAPTURE]: 'SPAN_ONLY' }, withoutContent: { [CAPTURE]: 'NO_CONTENT' } },
  'google-adk-legacy': {
    ...googleAdk,
    variables: ADK_LEGACY,
    withoutContent: { ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS: 'false' },
  },
  strands: { ...strands, withoutContent: { OTEL_SEMCONV_STABILITY_OPT_IN: 'gen_ai_unredacted_attributes=' } },
  'strands-latest': { ...strands, variables: LATEST },
  openlit: { ...openLit, withoutContent: {} },
  'openlit-anthropic': { ...openLit, variant: 'anthropic' },
  'agent-framework': {
    environment: 'agent-framework',
    file: 'with_agent_framework.py',
    variables: { ENABLE_SENSITIVE_DATA: 'true' },
    withoutContent: { ENABLE_SENSITIVE_DATA: 'false' },
  },
  'semantic-kernel': {
    environment: 'semantic-kernel',
    file: 'with_semantic_kernel.py',
    variables: { [KERNEL]: 'true', [`${KERNEL}_SENSITIVE`]: 'true' },
    withoutContent: { [`${KERNEL}_SENSITIVE`]: 'false' },
  },
  langsmith: { ...langSmith, withoutContent: { LANGSMITH_HIDE_INPUTS: 'true', LANGSMITH_HIDE_OUTPUTS: 'true' } },
  'langsmith-state': { ...langSmith, variant: 'state', tasks: [] },
  langfuse: { environment: 'langfuse', file: 'with_langfuse.py' },
  mlflow: { environment: 'mlflow', file: 'with_mlflow.py' },
  smolagents: { environment: 'smolagents', file: 'with_smolagents.py' },
  llamaindex: { environment: 'llamaindex', file: 'with_llamaindex.py', withoutContent: HIDDEN },
  litellm: liteLlm,
  'litellm-own-span': {
    ...liteLlm,
    variables: { USE_OTEL_LITELLM_REQUEST_SPAN: 'true' },
    withoutContent: { [CAPTURE]: 'NO_CONTENT' },
  },
  dspy: { environment: 'dspy', file: 'with_dspy.py' },
  haystack: {
    environment: 'haystack',
    file: 'with_haystack.py',
    variables: { HAYSTACK_CONTENT_TRACING_ENABLED: 'true' },
    withoutContent: { HAYSTACK_CONTENT_TRACING_ENABLED: 'false' },
  },
  crewai: { environment: 'crewai', file: 'with_crewai.py' },
  autogen: { environment: 'autogen', file: 'with_autogen.py' },
  agno: { environment: 'agno', file: 'with_agno.py' },
  mcp: { environment: 'mcp', file: 'with_mcp.py' },
  mastra: { environment: 'mastra', file: 'with-mastra.mjs' },
  'langgraph-js': langGraphJs,
  'langgraph-js-approval': { ...langGraphJs, variant: 'approval', tasks: [HEALTHY] },
  'vercel-ai': { ...vercelAi, withoutContent: {} },
  'vercel-ai-stream': { ...vercelAi, variant: 'stream' },
  'vercel-ai-6': { ...vercelAi, environment: 'vercel-ai-6' },
  'vercel-ai-6-stream': { ...vercelAi, environment: 'vercel-ai-6', variant: 'stream' },
  'gemini-cli-parallel': { ...geminiCli, tasks: [PARALLEL] },
  'google-adk-parallel': { ...googleAdk, variables: { [CAPTURE]: 'SPAN_ONLY' }, tasks: [PARALLEL] },
  'google-adk-legacy-parallel': { ...googleAdk, variables: ADK_LEGACY, tasks: [PARALLEL] },
  'openinference-openai-agents-parallel': { ...openAiAgents, tasks: [PARALLEL] },
  'openlit-parallel': { ...openLit, tasks: [PARALLEL] },
  'otel-openai-parallel': { ...otelOpenAi, variables: { [CAPTURE]: 'true' }, tasks: [PARALLEL] },
  'strands-parallel': { ...strands, tasks: [PARALLEL] },
  'gemini-cli': { ...geminiCli, withoutContent: { GEMINI_TELEMETRY_LOG_PROMPTS: 'false' } },
  'gemini-cli-traces': { ...geminiCli, variables: { GEMINI_TELEMETRY_TRACES_ENABLED: 'true' } },
  codex: { environment: 'codex', file: 'with-coding-agent.mjs', variant: 'codex' },
}

/** The fixtures that `exports.ts` sends through Phoenix. */
export const SENT_TO_PHOENIX = ['openinference-langgraph', 'pydantic-ai', 'litellm', 'langsmith', 'vercel-ai-6']
