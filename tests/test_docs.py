"""The manual's examples run, and it names every column."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import queries
from queries import catalog

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [block for text in texts for block in re.findall(pattern, text, re.S | re.M)]


@pytest.fixture
def results(computed, tmp_path):
    return shutil.copytree(computed, tmp_path / "results")


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.partition("\n")[0])
def test_python_examples(python, results, code):
    assert python("-c", code).stdout


def test_sql_examples(computed):
    assert all(len(queries.sql(text, computed)) for text in blocks("sql"))


def test_shell_examples(python, results, tmp_path):
    (tmp_path / "my-study.toml").write_text(blocks("toml")[0], encoding="utf-8")
    lines = [line for block in blocks("sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("python")]
    assert len(commands) > 5
    for arguments in commands:
        python(*arguments, *["--dry-run"] * ("compute.run" in arguments))


def test_every_column_is_documented(computed):
    text = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("views.md", "store.md"))
    for view in catalog.descriptions():
        columns = queries.sql(f"from {view} limit 0", computed).columns
        named = {view, *(column.removesuffix("_se") for column in columns)} - {"baseline"}
        assert {name for name in named if f"`{name}`" not in text} == set()


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\(([\w./]+\.\w+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page, target)
