import shop

if shop.VARIANT == "latest":
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
else:
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor

tracer = shop.export_traces()
shop.export_logs()
OpenAIInstrumentor().instrument()

for task in shop.TASKS:
    with tracer.start_as_current_span("handle request"):
        shop.run_with_client(task)
