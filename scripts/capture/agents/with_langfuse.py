import shop
from langfuse import get_client, observe
from langfuse.openai import OpenAI

shop.export_traces()

lookup_order = observe(as_type="tool")(shop.lookup_order)


@observe(name=shop.AGENT, as_type="agent")
def support(task):
    return shop.run_with_openai(OpenAI(), task, lookup_order)


for task in shop.TASKS:
    support(task)
get_client().flush()
