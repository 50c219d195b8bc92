import shop
from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.telemetry import StrandsTelemetry

StrandsTelemetry().setup_otlp_exporter()

for task in shop.TASKS:
    agent = Agent(
        name=shop.AGENT,
        model=OpenAIModel(model_id="gpt-4o"),
        system_prompt=shop.INSTRUCTIONS,
        tools=[tool(shop.lookup_order)],
        callback_handler=None,
    )
    agent(task)
