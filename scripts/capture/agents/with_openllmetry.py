import shop
from traceloop.sdk import Traceloop
from traceloop.sdk.decorators import agent, tool

Traceloop.init(app_name="shop")

lookup_order = tool(name="lookup_order")(shop.lookup_order)


@agent(name=shop.AGENT)
def support(task):
    return shop.run_with_client(task, lookup_order)


if shop.VARIANT in ("langgraph", "state"):
    shop.run_with_langgraph()
else:
    for task in shop.TASKS:
        support(task)
