import asyncio

import shop
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient
from openinference.instrumentation.openai import OpenAIInstrumentor

shop.export_traces()
OpenAIInstrumentor().instrument()


async def main() -> None:
    for task in shop.TASKS:
        model = OpenAIChatCompletionClient(model="gpt-4o-2024-08-06")
        tools = [shop.lookup_order]
        agent = AssistantAgent(shop.AGENT, model, system_message=shop.INSTRUCTIONS, tools=tools, max_tool_iterations=20)
        await RoundRobinGroupChat([agent], max_turns=1).run(task=task)


asyncio.run(main())
