import re
from pathlib import Path


def test_the_manuals_code_runs(team, as_ana, monkeypatch, capsys):
    for name, value in as_ana.items():
        monkeypatch.setenv(name, value)
    manual = (Path(__file__).parents[2] / "docs/integrations.md").read_text()
    for block in re.findall(r"```python\n(.*?)```", manual, re.S):
        exec(block.replace('"team"', repr(team.space)), {})
    assert capsys.readouterr().out.splitlines() == ["Lisbon", "Created /memories/plan.md."]
