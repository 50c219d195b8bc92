import asyncio

import shop
from agent_framework import Agent
from agent_framework.observability import configure_otel_providers
from agent_framework.openai import OpenAIChatCompletionClient

configure_otel_providers()

client = OpenAIChatCompletionClient(model="gpt-4o")
agent = Agent(client=client, name=shop.AGENT, instructions=shop.INSTRUCTIONS, tools=[shop.lookup_order])


async def main():
    for task in shop.TASKS:
        await agent.run(task)


asyncio.run(main())
