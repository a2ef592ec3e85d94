import shutil

import pytest

from tests.browsers import chromium, firefox


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    name = request.param.__name__
    if not (program := shutil.which(name) or shutil.which(f"{name}-esr")):
        pytest.skip(f"{name} is not installed")
    yield from request.param(program, tmp_path_factory.mktemp("profile"))
