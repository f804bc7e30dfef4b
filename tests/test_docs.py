"""The manual's examples run, and it names every column."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import networkx as nx
import pytest

import queries
import store.cli
from detectability import COMMANDS
from queries import catalog, glossary
from store import Store
from store.merge import merge

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# In one process, since starting each would take longer than running it.
ONE_AFTER_ANOTHER = """
import json, sys, detectability
for sys.argv in json.loads(sys.argv[1]):
    try:
        detectability.main()
    except SystemExit as stop:
        assert not stop.code, sys.argv
"""


def blocks(language):
    pattern = rf"^```{language}\n(.*?)^```"
    texts = (page.read_text(encoding="utf-8") for page in PAGES)
    return [block for text in texts for block in re.findall(pattern, text, re.S | re.M)]


@pytest.fixture
def results(computed, tmp_path):
    return shutil.copytree(computed, tmp_path / "results")


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.partition("\n")[0])
def test_python_examples(python, results, tmp_path, code):
    nx.write_gml(nx.karate_club_graph(), tmp_path / "karate.gml")
    assert python("-c", code).stdout


def test_sql_examples(results):
    merge(Store.open(results), [Store.open(ROOT / "tests/store/version-1")])
    with queries.connect(results) as connection:
        assert [text for text in blocks("sql") if not connection.sql(text).fetchall()] == []


def test_shell_examples(python, results, tmp_path):
    (tmp_path / "my-study.toml").write_text(blocks("toml")[0], encoding="utf-8")
    (tmp_path / "mine.py").write_text(next(code for code in blocks("python") if "def ring" in code))
    (tmp_path / "old.csv").write_text("k_ab,E\n5,2000\n")
    (tmp_path / "question.sql").write_text("from points")
    nx.write_gml(nx.karate_club_graph(), tmp_path / "karate.gml")
    lines = [line for block in blocks("sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("detectab")]
    assert len(commands) > 5
    for arguments in commands:
        if arguments[1] in ("run", "network", "score", "statistic"):
            arguments.append("--dry-run")
    python("-c", ONE_AFTER_ANOTHER, json.dumps(commands))


def test_each_commands_help_has_an_example_that_runs(python, results, tmp_path):
    upkeep = [f"store {each.name}" for each in store.cli.app.registered_commands]
    asking = [["detectability", *name.split(), "--help"] for name in (*COMMANDS, *upkeep)]
    said = python("-c", ONE_AFTER_ANOTHER, json.dumps(asking)).stdout
    examples = re.findall(r"Examples?: *\n((?: *\w.*\n)+)", said)
    assert len(examples) == len(asking)
    commands = []
    for line in "".join(examples).splitlines():
        if (words := shlex.split(line))[0] != "detectability":
            subprocess.run(line, shell=True, cwd=tmp_path, check=True)
        else:
            commands.append(words + ["--dry-run"] * (words[1] in ("run", "score", "statistic")))
    python("-c", ONE_AFTER_ANOTHER, json.dumps(commands))


def test_every_column_is_explained(computed):
    def explained(view):
        return {name for names in glossary.meanings()[view] for name in names.split(", ")}

    with queries.connect(computed) as connection:
        for view in catalog.descriptions():
            columns = set(connection.sql(f"from {view}").columns)
            known = explained(view) | explained(glossary.SHARED)
            stems = {re.sub(r"(_null)?(_se|_z|_p|_error)?$", "", name) for name in columns - known}
            assert stems <= known, view
            assert {name for name in explained(view) if not name.startswith("X")} <= columns
    assert (
        (ROOT / "docs/columns.md")
        .read_text("utf-8")
        .endswith(glossary.describe(markdown=True) + "\n")
    )


def test_links_lead_somewhere():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for file, anchor in re.findall(r'(?:\]\(|src=")([\w./-]*)(?:#([\w-]+))?[)"]', text):
            target = page.parent / file if file else page
            assert target.exists(), (page, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
                slugs = {re.sub(r"[^\w -]", "", x).lower().replace(" ", "-") for x in headings}
                assert anchor in slugs, (page, file, anchor)
