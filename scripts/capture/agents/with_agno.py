import shop
from agno.agent import Agent
from agno.models.openai import OpenAIChat
from openinference.instrumentation.agno import AgnoInstrumentor

shop.export_traces()
AgnoInstrumentor().instrument()

for task in shop.TASKS:
    model = OpenAIChat("gpt-4o")
    Agent(name=shop.AGENT, model=model, instructions=shop.INSTRUCTIONS, tools=[shop.lookup_order], telemetry=False).run(task)
