import time
from types import SimpleNamespace

import litellm
import shop

tracer = shop.export_traces()
litellm.callbacks = ["otel"]


def create(**request: object) -> litellm.ModelResponse:
    response = litellm.completion(**request)
    # It writes its spans in another thread, once the call has returned.
    time.sleep(0.5)
    return response


for task in shop.TASKS:
    with tracer.start_as_current_span("handle request"):
        shop.run_with_openai(SimpleNamespace(chat=SimpleNamespace(completions=SimpleNamespace(create=create))), task)
