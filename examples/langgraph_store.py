"""A LangGraph graph that is told something in one thread and knows it in another. The space must exist.

BEZIAL_TOKEN="$(bezial token ana)" python examples/langgraph_store.py team
"""

import sys
import uuid
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore

from bezial import Client
from bezial.integrations.langgraph import BezialStore


class State(TypedDict, total=False):
    message: str
    reply: str


def respond(state: State, *, store: BaseStore) -> State:
    if state["message"].endswith("?"):
        found = store.search(("notes",), query=state["message"], limit=1)
        return {"reply": found[0].value["text"] if found else "I don't know."}
    store.put(("notes",), uuid.uuid4().hex, {"text": state["message"]})
    return {"reply": "Noted."}


with Client() as client:
    builder = StateGraph(State).add_node(respond).add_edge(START, "respond")
    graph = builder.compile(checkpointer=InMemorySaver(), store=BezialStore(client, sys.argv[1]))

    for thread, message in enumerate(
        ["Ben is allergic to nuts.", "Cy cycles to work.", "What can't Ben eat?"]
    ):
        print(graph.invoke({"message": message}, {"configurable": {"thread_id": thread}})["reply"])
