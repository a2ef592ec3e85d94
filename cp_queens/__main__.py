import os
import sys

from cp_queens.cli.main import main

if __name__ == "__main__":
    # `python -m` searches the working folder for modules. Those must not reach a model in another folder.
    if sys.path[0] == os.getcwd() != os.path.dirname(os.path.dirname(__file__)):
        del sys.path[0]
    main()
