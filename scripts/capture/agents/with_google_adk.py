import asyncio

import shop
from google.adk.agents import Agent
from google.adk.runners import InMemoryRunner
from google.genai import types

shop.export_traces()
shop.export_logs()

agent = Agent(name=shop.AGENT, model="gemini-2.5-flash", instruction=shop.INSTRUCTIONS, tools=[shop.lookup_order])
runner = InMemoryRunner(agent, app_name="shop")


async def main():
    for task in shop.TASKS:
        session = await runner.session_service.create_session(app_name="shop", user_id="customer")
        message = types.Content(role="user", parts=[types.Part(text=task)])
        async for _ in runner.run_async(user_id="customer", session_id=session.id, new_message=message):
            pass


asyncio.run(main())
