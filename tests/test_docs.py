import re

import pytest

from pmviz import environment

DOCS = [environment.APP_ROOT / "README.md", *(environment.APP_ROOT / "docs").glob("*.md")]


def test_the_python_examples_run(table, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for doc in DOCS:
        for example in re.findall(r"```python\n(.*?)```", doc.read_text("utf-8"), re.DOTALL):
            exec(example, {})
    assert "Bangladesh" in capsys.readouterr().out


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    targets = re.findall(r"\]\((?!http)([^)#]+)", doc.read_text("utf-8"))
    assert [target for target in targets if not (doc.parent / target).exists()] == []
