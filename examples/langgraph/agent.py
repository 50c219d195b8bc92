"""A LangGraph agent that loops, and stops because it asks spanwatch for a verdict before each model call.

Start `spanwatch serve`, then: pip install -r requirements.txt && python agent.py
"""

import json
import sys
from urllib.request import urlopen

from langchain.agents import create_agent
from langchain.agents.middleware import before_model
from langchain_core.messages import AIMessage
from opentelemetry import trace
from scripted_model import ScriptedModel
from telemetry import TIMEOUT_SECONDS, flushed_trace_url, provider


def worst_finding() -> dict | None:
    """The current trace's worst finding, if it has one at `warning` or above."""
    try:
        with urlopen(f"{flushed_trace_url()}/verdict?wait_ms=10000", timeout=TIMEOUT_SECONDS) as response:
            answer = json.load(response)
    except OSError as error:
        print(f"No verdict, so the agent goes on. Is `spanwatch serve` running? ({error})", file=sys.stderr)
        return None
    return answer["findings"][0] if answer["verdict"] in ("warning", "critical") else None


@before_model(can_jump_to=["end"])
def guardrail(state, runtime):
    finding = worst_finding()
    if finding is None:
        return None
    reason = "Stopped for {detector}/{kind}: {message}\nTry: {advice}".format(**finding)
    return {"messages": [AIMessage(reason)], "jump_to": "end"}


def lookup_order(order_id: str) -> str:
    """Look an order up by its id."""
    return f"Order {order_id} has 3 items."


print("The model is scripted: it needs no API key, and would ask for the same order until LangGraph's limit.")
# Put a real model in place of this one.
model = ScriptedModel(tool="lookup_order", arguments={"order_id": "A-1042"})
agent = create_agent(model, [lookup_order], middleware=[guardrail], name="support")
# A span around the run gives the guardrail its trace id.
with trace.get_tracer("shop").start_as_current_span("handle request"):
    state = agent.invoke({"messages": [("user", "Where is order A-1042?")]}, {"recursion_limit": 150})
print(state["messages"][-1].content)
provider.shutdown()
