import dspy
import shop
from openinference.instrumentation.dspy import DSPyInstrumentor

shop.export_traces()
DSPyInstrumentor().instrument()
dspy.configure(lm=dspy.LM("openai/gpt-4o", api_base=shop.OPENAI_URL, cache=False))

agent = dspy.ReAct(dspy.Signature("question -> answer", shop.INSTRUCTIONS), tools=[shop.lookup_order])
for task in shop.TASKS:
    agent(question=task)
