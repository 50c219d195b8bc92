import shop
from agents import Agent, Runner, function_tool
from openinference.instrumentation.openai import OpenAIInstrumentor
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

shop.export_traces()
OpenAIAgentsInstrumentor().instrument()
if shop.VARIANT == "twice":
    OpenAIInstrumentor().instrument()

agent = Agent(name=shop.AGENT, instructions=shop.INSTRUCTIONS, model="gpt-4o", tools=[function_tool(shop.lookup_order)])
if shop.VARIANT == "team":
    clerk = agent.as_tool("ask_clerk", "Ask the clerk about an order.")
    agent = Agent(name="manager", instructions="Pass questions about orders on.", model="gpt-4o", tools=[clerk])

for task in shop.TASKS:
    Runner.run_sync(agent, task)
