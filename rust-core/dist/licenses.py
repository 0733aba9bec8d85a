"""Prints the licences of the third-party code that is linked into a release.

Usage: python rust-core/dist/licenses.py CPU...

It runs at the top of the repository, in an environment that has requirements.txt. It fails on a
crate whose licence is not known to be permissive, or whose licence text it cannot find.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

SHIPPED = ["scoredata", "scoredata-jni", "scoredata-python"]
PERMISSIVE = {
    "Apache-2.0",
    "BSD-2-Clause",
    "BSD-3-Clause",
    "bzip2-1.0.6",
    "MIT",
    "Unicode-3.0",
    "Zlib",
}
NOTICE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# zstd offers the GPL beside the BSD licence, under which it is used.
NOT_CHOSEN = "zstd/COPYING"
# What Zig links in, by the path of its licence in Zig's own package.
RUNTIMES = {
    "musl, in the command-line tool": "lib/libc/musl/COPYRIGHT",
    "LLVM's libunwind": "lib/libunwind/LICENSE.TXT",
    "Zig's compiler runtime": "LICENSE",
}
INTRODUCTION = """\
scoredata's native libraries and its command-line tool contain code from the projects below.
RUST-LICENSES.html covers Rust's standard library. The Java and Python code contains no other project's.
"""


def cargo(*arguments: str) -> str:
    command = ["cargo", *arguments, "--locked", "--all-features"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def linked_crates(cpus: list[str]) -> list[dict[str, Any]]:
    """Other projects' crates, without those that only tests, macros and build scripts use."""
    targets = [f"{cpu}-unknown-linux-{libc}" for cpu in cpus for libc in ("gnu", "musl")]
    tree = cargo(
        "tree",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        *(f"--package={name}" for name in SHIPPED),
        *(f"--target={target}" for target in targets),
    )
    linked = set(re.findall(r"^(\S+) v(\S+)", tree, re.MULTILINE))
    platforms = (f"--filter-platform={target}" for target in targets)
    crates = json.loads(cargo("metadata", "--format-version=1", *platforms))["packages"]
    return [it for it in crates if it["source"] and (it["name"], it["version"]) in linked]


def is_permissive(expression: str) -> bool:
    """Whether each part of an SPDX expression such as `(MIT OR X) AND Zlib` offers such a licence."""
    parts = expression.split(" AND ")
    return all(PERMISSIVE.intersection(re.findall(r"[\w.-]+", part)) for part in parts)


def notices(crate: dict[str, Any]) -> list[str]:
    """The texts in a crate's package, with those of the sources that it vendors."""
    files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
    named = (it for it in files if NOTICE.match(it.name) and not it.match(NOT_CHOSEN))
    return [it.read_text("utf-8").strip() for it in named if it.is_file() and it.suffix != ".rs"]


def texts(crate: dict[str, Any], crates: list[dict[str, Any]]) -> list[str]:
    """What must be passed on. Some repositories pack their licence into only one of their crates."""
    name, terms = crate["name"], crate["license"] or "no stated licence"
    if not is_permissive(terms):
        sys.exit(f"{name} is under {terms}, which is not known to be permissive")
    home = crate["repository"]
    siblings = [it for it in crates if home and (it["repository"], it["license"]) == (home, terms)]
    for candidate in [crate, *siblings]:
        if found := notices(candidate):
            return found
    if "Apache-2.0" not in terms or " AND " in terms:
        sys.exit(f"{name} is under {terms}, but its package has no licence text")
    return ["Used under the Apache License 2.0, whose text is in LICENSE."]


def main(cpus: list[str]) -> None:
    users = defaultdict(list)
    crates = linked_crates(cpus)
    for crate in crates:
        for text in dict.fromkeys(texts(crate, crates)):
            users[text].append(f"{crate['name']} {crate['version']} ({crate['license']})")
    zig = Path(str(distribution("ziglang").locate_file("ziglang")))
    for name, file in RUNTIMES.items():
        users[(zig / file).read_text("utf-8").strip()].append(name)

    rule = "=" * 100
    sections = ("\n".join([rule, *names, rule, "", text, ""]) for text, names in users.items())
    sys.stdout.buffer.write("\n".join([INTRODUCTION, *sections]).encode())


if __name__ == "__main__":
    main(sys.argv[1:])
