import asyncio

import shop
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI
from openinference.instrumentation.llama_index import LlamaIndexInstrumentor

shop.export_traces()
LlamaIndexInstrumentor().instrument()


async def main() -> None:
    model = OpenAI("gpt-4o", api_base=shop.OPENAI_URL)
    agent = FunctionAgent(name=shop.AGENT, system_prompt=shop.INSTRUCTIONS, tools=[shop.lookup_order], llm=model)
    for task in shop.TASKS:
        await agent.run(task)


asyncio.run(main())
