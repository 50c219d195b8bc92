from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult


class ScriptedModel(BaseChatModel):
    """Stands in for a language model that is stuck: whatever it is told, it asks for the same call again."""

    tool: str
    arguments: dict
    times: int = 1000
    calls: int = 0

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **kwargs) -> ChatResult:
        self.calls += 1
        print(f"model call {self.calls}")
        call = {"id": f"call_{self.calls}", "name": self.tool, "args": self.arguments}
        message = AIMessage("", tool_calls=[call]) if self.calls <= self.times else AIMessage("It is done.")
        return ChatResult(generations=[ChatGeneration(message=message)])
