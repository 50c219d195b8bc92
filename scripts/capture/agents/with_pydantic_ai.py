import shop
from pydantic_ai import Agent, InstrumentationSettings

if shop.VARIANT == "logfire":
    import logfire

    logfire.configure(send_to_logfire=False, console=False)
    logfire.instrument_pydantic_ai(version=2)
    logfire.instrument_openai()
else:
    shop.export_traces()
    Agent.instrument_all(InstrumentationSettings(include_content=shop.CONTENT))

support = Agent("openai-chat:gpt-4o", name=shop.AGENT, instructions=shop.INSTRUCTIONS, tools=[shop.lookup_order])
manager = Agent("openai-chat:gpt-4o", name="manager", instructions="Pass questions about orders on.")


@manager.tool_plain
async def ask_clerk(input: str) -> str:
    """Ask the clerk about an order."""
    return (await support.run(input)).output


for task in shop.TASKS:
    (manager if shop.VARIANT == "team" else support).run_sync(task)
