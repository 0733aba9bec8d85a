"""Runs docs/tutorial.md as a reader would, in an empty folder.

Usage: python tests/tutorial.py TOOL

The package scoredata must be importable, as from target/python after rust-core/python/test.
Python and shell blocks run in order, and a SQL block is saved as score.hql. Each line of a text block
must be among those that the shell block before it printed.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def follow(page: str, tool: Path) -> None:
    path = f"{tool.parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "CHECKOUT": str(CHECKOUT), "PATH": path}
    notebook: dict[str, object] = {}
    printed: list[str] = []
    blocks = re.findall(r"^```(python|sh|sql|text)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    if not blocks:
        sys.exit("The tutorial has nothing to run.")
    for language, code in blocks:
        if language == "python":
            exec(code, notebook)  # noqa: S102 - running the page is the test
        elif language == "sql":
            Path("score.hql").write_text(code)
        elif language == "sh":
            output = subprocess.check_output(["bash", "-ec", code], env=environment, text=True)
            print(output)
            printed = output.splitlines()
        elif absent := [line for line in code.splitlines() if line not in printed]:
            sys.exit(f"The commands did not print {absent}.")


if __name__ == "__main__":
    built = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        follow((CHECKOUT / "docs/tutorial.md").read_text(), built)
