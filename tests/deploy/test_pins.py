import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.programs import ROOT


def test_every_dependency_is_pinned_to_a_version_that_fits():
    """If this fails, run `make pins`."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "deploy/constraints.txt").read_text().splitlines()
    pins = [re.fullmatch(r"([\w.-]+)==([\w.]+)(?: ; [^/]+)?", line) for line in lines]
    assert all(pins)
    for wanted in map(Requirement, project["dependencies"] + project["optional-dependencies"]["dev"]):
        versions = [pin[2] for pin in pins if pin[1] == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not pinned"
        # One that is only for some platforms has a pin of its own, beside the others'.
        fits = any if wanted.marker else all
        assert fits(version in wanted.specifier for version in versions), wanted
