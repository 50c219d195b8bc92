import asyncio
import logging

import shop
from opentelemetry.sdk._logs import LoggingHandler
from semantic_kernel.agents import ChatCompletionAgent
from semantic_kernel.connectors.ai import FunctionChoiceBehavior
from semantic_kernel.connectors.ai.open_ai import OpenAIChatCompletion
from semantic_kernel.functions import kernel_function

shop.export_traces()
logger = logging.getLogger("semantic_kernel.utils.telemetry")
logger.addHandler(LoggingHandler(logger_provider=shop.export_logs()))
logger.setLevel(logging.INFO)


class Orders:
    @kernel_function
    def lookup_order(self, order_id: str) -> str:
        return shop.lookup_order(order_id)


agent = ChatCompletionAgent(
    service=OpenAIChatCompletion(ai_model_id="gpt-4o"),
    name=shop.AGENT,
    instructions=shop.INSTRUCTIONS,
    plugins=[Orders()],
    function_choice_behavior=FunctionChoiceBehavior.Auto(maximum_auto_invoke_attempts=10),
)


async def main():
    for task in shop.TASKS:
        await agent.get_response(task)


asyncio.run(main())
