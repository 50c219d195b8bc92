import shop
from crewai import Agent, Crew, Task
from crewai.tools import tool
from openinference.instrumentation.crewai import CrewAIInstrumentor
from openinference.instrumentation.openai import OpenAIInstrumentor

shop.export_traces()
CrewAIInstrumentor().instrument()
OpenAIInstrumentor().instrument()

for task in shop.TASKS:
    tools = [tool(shop.lookup_order)]
    agent = Agent(role=shop.AGENT, goal="Help customers.", backstory=shop.INSTRUCTIONS, tools=tools, llm="gpt-4o")
    Crew(agents=[agent], tasks=[Task(description=task, expected_output="An answer.", agent=agent)]).kickoff()
