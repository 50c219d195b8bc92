import anyio.from_thread
import shop
from mcp import Client
from mcp.server.mcpserver import MCPServer
from openinference.instrumentation.openai import OpenAIInstrumentor

tracer = shop.export_traces()
OpenAIInstrumentor().instrument()

server = MCPServer("orders")
server.add_tool(shop.lookup_order)


async def run(task: str) -> None:
    async with Client(server) as client:

        def lookup_order(**arguments: str) -> str:
            return anyio.from_thread.run(client.call_tool, "lookup_order", arguments).content[0].text

        with tracer.start_as_current_span("handle request"):
            await anyio.to_thread.run_sync(shop.run_with_client, task, lookup_order)


for task in shop.TASKS:
    anyio.run(run, task)
