"""Claude with a memory that its team shares. The space must exist, and ANTHROPIC_API_KEY be set.

BEZIAL_TOKEN="$(bezial token ana)" python examples/anthropic_memory.py team MODEL "We launch in May."
"""

import sys

from anthropic import Anthropic

from bezial import Client
from bezial.integrations.anthropic import BezialMemoryTool

space, model, request = sys.argv[1:]

with Client() as client:
    runner = Anthropic().beta.messages.tool_runner(
        model=model,
        max_tokens=1024,
        tools=[BezialMemoryTool(client, space)],
        messages=[{"role": "user", "content": request}],
    )
    print(*(block.text for block in runner.until_done().content if block.type == "text"))
    for document in client.list(space, "memories/"):
        print(f"{document.path}, by {document.author}")
