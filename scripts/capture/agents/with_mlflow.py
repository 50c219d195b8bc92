import mlflow
import shop

mlflow.openai.autolog()

lookup_order = mlflow.trace(shop.lookup_order, span_type="TOOL")


@mlflow.trace(name=shop.AGENT, span_type="AGENT")
def support(task):
    return shop.run_with_client(task, lookup_order)


for task in shop.TASKS:
    support(task)
