import os

from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

# The --ui address of `spanwatch serve`. Spans go to OTEL_EXPORTER_OTLP_ENDPOINT, by default its HTTP port.
API = os.environ.get("GUARDRAIL_URL", "http://127.0.0.1:4319")
TIMEOUT_SECONDS = 15

provider = TracerProvider(resource=Resource.create({"service.name": "shop"}))
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
LangChainInstrumentor().instrument()


def flushed_trace_url() -> str:
    """The current trace in the API. Without the flush, its last steps could wait in the exporter for 5 seconds."""
    provider.force_flush()
    trace_id = trace.format_trace_id(trace.get_current_span().get_span_context().trace_id)
    return f"{API}/api/v1/traces/{trace_id}"
