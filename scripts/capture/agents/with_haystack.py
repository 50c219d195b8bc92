import shop
from haystack import Pipeline, tracing
from haystack.components.agents import Agent
from haystack.components.generators.chat import OpenAIChatGenerator
from haystack.dataclasses import ChatMessage
from haystack.tools import create_tool_from_function
from haystack_integrations.tracing.opentelemetry import OpenTelemetryTracer

tracing.enable_tracing(OpenTelemetryTracer(shop.export_traces()))

tools = [create_tool_from_function(shop.lookup_order)]
agent = Agent(chat_generator=OpenAIChatGenerator(model="gpt-4o"), tools=tools, system_prompt=shop.INSTRUCTIONS)
pipeline = Pipeline()
pipeline.add_component(shop.AGENT, agent)
for task in shop.TASKS:
    pipeline.run({"messages": [ChatMessage.from_user(task)]})
