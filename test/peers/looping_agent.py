"""A looping run over its budget, through the official SDK. Prints its ids, and ends its root on a line of input."""

import json
import sys

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

if sys.argv[1] == "grpc":
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
else:
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

provider = TracerProvider(resource=Resource.create({"service.name": "shop", "spanwatch.budget_usd": 0.015}))
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("test")
span_ids = []


def record(name, attributes):
    with tracer.start_as_current_span(name, attributes=attributes) as span:
        span_ids.append(format(span.get_span_context().span_id, "016x"))


agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "support"}
with tracer.start_as_current_span("invoke_agent support", attributes=agent) as root:
    for call_id in ["call_1", "call_2", "call_3"]:
        call = {"type": "tool_call", "id": call_id, "name": "search", "arguments": {"q": "order 7"}}
        record(
            "chat gpt-4o",
            {
                "gen_ai.operation.name": "chat",
                "gen_ai.request.model": "gpt-4o",
                "gen_ai.usage.input_tokens": 3600,
                "gen_ai.usage.output_tokens": 100,
                "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": [call]}]),
            },
        )
        record(
            "execute_tool search",
            {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": "search",
                "gen_ai.tool.call.id": call_id,
                "gen_ai.tool.call.arguments": json.dumps(call["arguments"]),
                "gen_ai.tool.call.result": "No results.",
            },
        )
    provider.force_flush()
    print(json.dumps({"traceId": format(root.get_span_context().trace_id, "032x"), "spanIds": span_ids}), flush=True)
    sys.stdin.readline()

provider.shutdown()
