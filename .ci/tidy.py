"""Runs clang-tidy on source files, in the batches that the build compiles them in.

A batch that has passed with the same flags, checks and includes is not checked again.
"""
import bisect
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
CONFIG = ROOT / ".clang-tidy"
PLUGIN = ROOT / ".ci/tidy_plugin.cpp"
PLUGIN_FLAGS = ["-std=c++20", "-fPIC", "-isystem/usr/lib/llvm-19/include"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kiln-tidy"
# A macro directive makes readability-duplicate-include forget the includes of the file before.
BETWEEN_FILES = "#undef KILN_NEXT_FILE\n"


@dataclass
class Unit:
    """One run of clang-tidy."""
    source: Path
    files: list[Path]  # The members of a batch, or else the source itself.
    flags: list[str]
    includes: list[str]  # Every file that the compiler read, or none if the build has not compiled the unit.


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@functools.cache
def hash_of(name: str) -> str:
    return hashlib.sha256((BUILD / name).read_bytes()).hexdigest()


def includes_by_source() -> dict[Path, list[str]]:
    includes = {}
    for record in output_of("ninja", "-C", str(BUILD), "-t", "deps").split("\n\n"):
        heading, *names = [line.strip() for line in record.split("\n")]
        if names and "(VALID)" in heading:
            includes[(BUILD / names[0]).resolve()] = names
    return includes


def members_of(source: Path) -> list[Path]:
    if source.parent.name != "batches":
        return [source]
    return [(source.parent / name).resolve() for name in re.findall(r'#include "(.*)"', source.read_text())]


def flags_of(command: str) -> list[str]:
    """Drops the compiler, GCC's own tuning, and the `-o OBJECT -c SOURCE` that ends each of CMake's commands."""
    return [flag for flag in shlex.split(command)[1:-4] if not flag.startswith("--param")]


def units_covering(wanted: set[Path]) -> list[Unit]:
    includes = includes_by_source()
    units = [Unit(PLUGIN, [PLUGIN], PLUGIN_FLAGS, [str(PLUGIN)])]
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        units.append(Unit(source, members_of(source), flags_of(entry["command"]), includes.get(source, [])))

    chosen = []
    unchecked = set(wanted)
    for unit in units:
        if unchecked.intersection(unit.files):
            chosen.append(unit)
            unchecked.difference_update(unit.files)
    if unchecked:
        sys.exit(f"no target compiles {', '.join(map(str, sorted(unchecked)))}")
    return chosen


def tidy_with_plugin() -> list[str]:
    code = BUILD / "tidy_plugin.o"
    library = BUILD / "tidy_plugin.so"
    subprocess.run(["ccache", "g++", *PLUGIN_FLAGS, "-c", PLUGIN, "-o", code], check=True)
    subprocess.run(["g++", "-shared", code, "-o", library], check=True)
    return [TIDY, "--quiet", f"--config-file={CONFIG}", f"--load={library}", "--checks=kiln-*"]


def run_tidy(tidy: list[str], source: Path, flags: list[str]) -> str:
    """Returns the findings, or nothing if the source passes."""
    run = subprocess.run([*tidy, str(source), "--", *flags], capture_output=True, text=True, check=False)
    if run.returncode == 0:
        return ""
    return f"{run.stdout}{run.stderr}{source} failed clang-tidy"


def run_tidy_on_batch(tidy: list[str], unit: Unit) -> str:
    """Some checks look only at the main file, so the members are pasted into one instead of being included."""
    joined = unit.source.with_suffix(".joined.cpp")
    text = ""
    lines_before = []
    for file in unit.files:
        lines_before.append(text.count("\n"))
        text += file.read_text() + BETWEEN_FILES
    joined.write_text(text)

    def place_in_member(place: re.Match[str]) -> str:
        line = int(place[1])
        member = bisect.bisect_left(lines_before, line) - 1
        return f"{unit.files[member]}:{line - lines_before[member]}"

    # A member finds some of its includes beside itself.
    folders = sorted({f"-iquote{file.parent}" for file in unit.files})
    findings = run_tidy(tidy, joined, unit.flags + folders)
    return re.sub(re.escape(str(joined)) + r":(\d+)", place_in_member, findings)


def stamp_of(unit: Unit, setup: str) -> Path:
    parts = [setup, " ".join(unit.flags).replace(str(ROOT), ""), *map(hash_of, unit.includes)]
    return PASSED / hashlib.sha256("\n".join(parts).encode()).hexdigest()


def passes(tidy: list[str], setup: str, unit: Unit) -> bool:
    stamp = stamp_of(unit, setup)
    if unit.includes and stamp.exists():
        return True
    if unit.files == [unit.source]:
        findings = run_tidy(tidy, unit.source, unit.flags)
    else:
        findings = run_tidy_on_batch(tidy, unit)
    if findings:
        print(findings, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    units = units_covering({Path(name).resolve() for name in sys.argv[1:]})
    # The largest go first, so that no core is left with one of them at the end.
    units.sort(key=lambda unit: sum(file.stat().st_size for file in unit.files), reverse=True)
    tidy = tidy_with_plugin()
    setup = output_of(TIDY, "--version").splitlines()[0] + CONFIG.read_text() + PLUGIN.read_text()
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(functools.partial(passes, tidy, setup), units))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
