import doctest
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

import ballpass

PACKAGE = Path(ballpass.__file__).parent
MODULES = [
    module.name
    for module in pkgutil.walk_packages(ballpass.__path__, "ballpass.")
    if not module.ispkg
    and ">>>"
    in PACKAGE.parent.joinpath(*module.name.split(".")).with_suffix(".py").read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_examples_in_docstrings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(import_module(name))
    assert attempted > 0
    assert failed == 0
