import shop
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor

tracer = shop.export_traces()
LangChainInstrumentor().instrument()
if shop.VARIANT == "twice":
    OpenAIInstrumentor().instrument()
    # Without a span above both, each of the client's calls would be a trace of its own.
    shop.run_with_langgraph(lambda: tracer.start_as_current_span("handle request"))
else:
    shop.run_with_langgraph()
