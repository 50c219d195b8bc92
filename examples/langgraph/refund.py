"""A LangGraph agent that asks for one refund twice. It asks spanwatch before each tool call, so only one is paid.

Start `spanwatch serve`, then: pip install -r requirements.txt && python refund.py
"""

import json
from urllib.request import Request, urlopen

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain_core.messages import ToolMessage
from opentelemetry import trace
from scripted_model import ScriptedModel
from telemetry import TIMEOUT_SECONDS, flushed_trace_url, provider


@wrap_tool_call
def gate(request, run):
    call = request.tool_call
    body = {"tool": call["name"], "arguments": call["args"], "call_id": call["id"], "wait_ms": 10000}
    question = Request(f"{flushed_trace_url()}/ask", json.dumps(body).encode(), {"Content-Type": "application/json"})
    # If `serve` cannot be reached, this raises, and nothing is paid.
    with urlopen(question, timeout=TIMEOUT_SECONDS) as response:
        decision = json.load(response)
    return run(request) if decision["allowed"] else ToolMessage(decision["reason"], tool_call_id=call["id"])


def issue_refund(order_id: str, amount: int) -> str:
    """Refund an order."""
    print(f"Paid ${amount} for {order_id}.")
    return "Refunded."


print("The model is scripted: it needs no API key, and asks for the same refund twice.")
# Put a real model in place of this one.
model = ScriptedModel(tool="issue_refund", arguments={"order_id": "A-1042", "amount": 59}, times=2)
agent = create_agent(model, [issue_refund], middleware=[gate], name="support")
# A span around the run gives the gate its trace id.
with trace.get_tracer("shop").start_as_current_span("handle request"):
    state = agent.invoke({"messages": [("user", "Please refund order A-1042.")]})
print(f"The model is told: {state['messages'][-2].content}")
provider.shutdown()
