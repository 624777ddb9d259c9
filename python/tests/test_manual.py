"""The manual's snippets and the worked example run, and the manual leaves nothing out."""

import re
import shutil
import subprocess
import sys

import pytest
from PIL import Image

import limpet2d
from support import ROOT, SCENES, output


@pytest.mark.parametrize("page", ["python.md", "sweeps.md"])
def test_a_pages_snippets_run_in_order(page):
    shutil.copytree(SCENES, "scenes")
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    snippets = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    # `two_nodes.py` covers the one that needs a cluster.
    snippets = [snippet for snippet in snippets if "address=" not in snippet]
    assert len(snippets) > 2
    strict = "import warnings\nwarnings.simplefilter('error', UserWarning)\n"
    assert output("".join([strict, *snippets, "print('end')"])).endswith("end\n")


def test_the_manual_names_each_public_item():
    text = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("[ps][yw]*"))
    names = [name for name in [*limpet2d.__all__, *dir(limpet2d.Scene)] if name[0] != "_"]
    assert [name for name in names if not re.search(rf"[.`]{name}\b", text)] == []


def test_the_example_finds_that_wider_triggers_need_fewer_mines():
    command = [sys.executable, ROOT / "python/examples/minefield.py", "plot.png", "--seeds=10"]
    printed = subprocess.check_output(command, text=True)
    densities = [float(number) for number in re.findall(r": ([\d.]+) per", printed)]
    assert densities[0] > densities[-1]
    with Image.open("plot.png") as plot:
        assert plot.width > 500
