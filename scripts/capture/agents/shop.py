"""The agent that every framework plays: its prompt, its one tool, and the tasks given on the command line."""

import contextlib
import json
import os
import sys

AGENT = "support"
INSTRUCTIONS = "You are a shop's support agent. Look orders up and tell the customer where they are."
TASKS = sys.argv[1:]
CONTENT = os.environ["CAPTURE_CONTENT"] == "on"
VARIANT = os.environ["CAPTURE_VARIANT"]
OPENAI_URL = os.environ["OPENAI_BASE_URL"]
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}


def lookup_order(order_id: str) -> str:
    """Look an order up by its id."""
    if order_id.startswith("A"):
        return f"No order matches {order_id}."
    return f"Order {order_id} has shipped, in a parcel of {int(order_id[2:]) % 97} items."


def export_traces():
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    return trace.get_tracer("shop")


def export_logs():
    from opentelemetry import _logs
    from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
    from opentelemetry.sdk._logs import LoggerProvider
    from opentelemetry.sdk._logs.export import BatchLogRecordProcessor

    provider = LoggerProvider()
    provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
    _logs.set_logger_provider(provider)
    return provider


def run_with_openai(client, task, tool=lookup_order):
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": task}]
    tools = [{"type": "function", "function": {"name": "lookup_order", "parameters": SCHEMA}}]
    while True:
        reply = client.chat.completions.create(model="gpt-4o", messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            return reply.content
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            result = tool(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def run_with_anthropic(client, task, tool=lookup_order):
    messages = [{"role": "user", "content": task}]
    tools = [{"name": "lookup_order", "input_schema": SCHEMA}]
    while True:
        reply = client.messages.create(
            model="claude-sonnet-4-5", max_tokens=1024, system=INSTRUCTIONS, messages=messages, tools=tools
        )
        block = reply.content[0]
        if block.type == "text":
            return block.text
        result = {"type": "tool_result", "tool_use_id": block.id, "content": tool(**block.input)}
        messages.append({"role": "assistant", "content": [block.model_dump(exclude_none=True)]})
        messages.append({"role": "user", "content": [result]})


def run_with_client(task, tool=lookup_order):
    if VARIANT == "anthropic":
        from anthropic import Anthropic

        return run_with_anthropic(Anthropic(), task, tool)
    from openai import OpenAI

    return run_with_openai(OpenAI(), task, tool)


def run_with_langgraph(around=contextlib.nullcontext):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver

    if VARIANT == "state":
        return run_graph_with_state()
    agent = create_agent(
        ChatOpenAI(model="gpt-4o"), [lookup_order], system_prompt=INSTRUCTIONS, name=AGENT, checkpointer=InMemorySaver()
    )
    for number, task in enumerate(TASKS):
        thread = "thread" if VARIANT == "conversation" else f"thread-{number}"
        config = {"configurable": {"thread_id": thread}, "recursion_limit": 200}
        with around():
            agent.invoke({"messages": [{"role": "user", "content": task}]}, config)


def run_graph_with_state():
    """Each node returns only what it changes, and the last one turns a number into text."""
    from typing import TypedDict

    from langgraph.graph import START, StateGraph

    class Order(TypedDict):
        order_id: str
        customer: str
        city: str
        total: float
        status: str

    def load(_):
        return {"customer": "C-7", "city": "Lyon", "total": 19.5, "status": "open"}

    def pack(_):
        return {"status": "packed"}

    def billing_agent(_):
        return {"total": "nineteen fifty"}

    graph = StateGraph(Order).add_sequence([load, pack, billing_agent]).add_edge(START, "load")
    graph.compile().invoke({"order_id": "B-2001"})
