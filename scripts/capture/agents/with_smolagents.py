import shop
from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from smolagents import OpenAIModel, ToolCallingAgent, tool

shop.export_traces()
SmolagentsInstrumentor().instrument()


@tool
def lookup_order(order_id: str) -> str:
    """Look an order up by its id.

    Args:
        order_id: The order's id.
    """
    return shop.lookup_order(order_id)


for task in shop.TASKS:
    ToolCallingAgent([lookup_order], OpenAIModel("gpt-4o"), name=shop.AGENT, instructions=shop.INSTRUCTIONS).run(task)
