"""Where Python and the installed libraries are, so that their code can be told from the user's."""

import os
import site
import sys


def library_folders() -> tuple[str, ...]:
    # On Windows, `site` lists the whole virtual environment too. After `python -m venv .` that is the user's project.
    installed = [folder for folder in site.getsitepackages() if folder != sys.prefix]
    return os.path.dirname(os.__file__), *installed, site.getusersitepackages()
