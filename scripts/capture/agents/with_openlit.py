import os

import openlit
import shop
from opentelemetry import trace

openlit.init(
    application_name="shop",
    capture_message_content=shop.CONTENT,
    pricing_json=os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"] + "/pricing.json",
)

for task in shop.TASKS:
    with trace.get_tracer("shop").start_as_current_span("handle request"):
        shop.run_with_client(task)
