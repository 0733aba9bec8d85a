"""Builds of this repository that the benchmarks run. Each is made at most once a run.

`tests/bench/run builds` makes them all ahead of a run.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "target/bench/python"


@cache
def executables() -> dict[str, Path]:
    """Build the programs and both libraries in one go, which compiles the core only once."""
    packages = ["-pscoredata", "-pscoredata-core", "-pscoredata-jni", "-pscoredata-python"]
    packages += ["--features=scoredata-python/extension"]
    command = ["cargo", "build", "--release", "--locked", *packages, "--lib", "--bins"]
    command += ["--bench=kernel", "--message-format=json-render-diagnostics"]
    environment = os.environ | {"CARGO_INCREMENTAL": "0"}
    environment |= {"PYO3_BUILD_EXTENSION_MODULE": "1", "PYO3_NO_PYTHON": "1"}
    output = subprocess.check_output(command, cwd=ROOT, env=environment)
    built = [json.loads(line) for line in output.splitlines()]
    return {it["target"]["name"]: Path(it["executable"]) for it in built if it.get("executable")}


def kernel_bench() -> Path:
    """The program that times the library's engines."""
    return executables()["kernel"]


def command_line_tool() -> Path:
    """The `scoredata` command."""
    return executables()["scoredata"]


def install(folder: Path, *packages: str | Path) -> None:
    """Unpack Python packages into a folder, without their dependencies."""
    command = ["install", "--quiet", "--no-deps", "--upgrade", f"--target={folder}"]
    subprocess.run([sys.executable, "-m", "pip", *command, *packages], check=True)


@cache
def python_package() -> Path:
    """A folder from which the Python package can be imported."""
    library = command_line_tool().with_name("libscoredata_python.so")
    shutil.rmtree(PACKAGE, ignore_errors=True)
    shutil.copytree(ROOT / "rust-core/python/scoredata", PACKAGE / "scoredata")
    shutil.copy(library, PACKAGE / "scoredata/_native.abi3.so")
    return PACKAGE


def maven_package(modules: str, *options: str) -> None:
    """Package modules without testing them."""
    command = ["mvn", "-q", "-B", "package", "-Dmaven.test.skip", "-pl", modules, *options]
    subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)


def class_path(module: str) -> list[Path]:
    """The dependencies of a packaged module."""
    text = (ROOT / module / "target" / "classpath.txt").read_text()
    return [Path(jar) for jar in text.strip().split(os.pathsep)]


@cache
def product_jar() -> Path:
    """The JAR that a cluster gets. The launcher of embedded Hive is built with it."""
    executables()
    maven_package("java-udf,hive-scripts/launcher", "-am", "-Dcargo.skip")
    return ROOT / "java-udf" / "target" / "scoredata.jar"


def hive_jars() -> list[Path]:
    """Hive and Hadoop."""
    product_jar()
    return class_path("hive-scripts/launcher")


@cache
def bench_jars() -> list[Path]:
    """The benchmark's own classes, then the peers that run in a JVM."""
    executables()
    maven_package("tests/bench", "-am", "-Pbench", "-Dcargo.skip")
    return [ROOT / "tests" / "bench" / "target" / "scoredata-bench.jar", *class_path("tests/bench")]


if __name__ == "__main__":
    print(kernel_bench(), command_line_tool(), product_jar(), bench_jars()[0], sep="\n")
