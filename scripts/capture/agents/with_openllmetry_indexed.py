import shop
from opentelemetry.instrumentation.openai import OpenAIInstrumentor

tracer = shop.export_traces()
OpenAIInstrumentor().instrument()

for task in shop.TASKS:
    with tracer.start_as_current_span("handle request"):
        shop.run_with_client(task)
