import shop
from langchain_core.tracers.langchain import wait_for_all_tracers

shop.export_traces()
shop.run_with_langgraph()
wait_for_all_tracers()
