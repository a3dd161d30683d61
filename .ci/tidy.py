"""Runs clang-tidy on source files, but not again on one that has passed with the same flags, checks and includes."""
import functools
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PLUGIN = ROOT / ".ci/tidy_plugin.cpp"
PLUGIN_FLAGS = ["-std=c++20", "-fPIC", "-isystem/usr/lib/llvm-19/include"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kiln-tidy"


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


@functools.cache
def hash_of(name: str) -> str:
    return hashlib.sha256((BUILD / name).read_bytes()).hexdigest()


def includes_by_source() -> dict[Path, list[str]]:
    """What the compiler read for each source, which is listed first."""
    records = [record.splitlines() for record in output_of("ninja", "-C", str(BUILD), "-t", "deps").split("\n\n")]
    lists = [[line.strip() for line in record[1:]] for record in records if record[1:] and "(VALID)" in record[0]]
    return {(BUILD / names[0]).resolve(): names for names in lists}


def tidy_with_plugin() -> list[str]:
    code, library = BUILD / "tidy_plugin.o", BUILD / "tidy_plugin.so"
    subprocess.run(["ccache", "g++", *PLUGIN_FLAGS, "-c", PLUGIN, "-o", code], check=True)
    subprocess.run(["g++", "-shared", code, "-o", library], check=True)
    return [TIDY, "-p", str(BUILD), "--quiet", f"--load={library}", "--checks=kiln-*"]


def main() -> int:
    tidy = tidy_with_plugin()
    setup = output_of(TIDY, "--version").splitlines()[0] + (ROOT / ".clang-tidy").read_text() + PLUGIN.read_text()
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(item["file"]): item["command"] for item in database}
    includes = includes_by_source()
    PASSED.mkdir(parents=True, exist_ok=True)

    def passes(name: str) -> bool:
        source = Path(name).resolve()
        parts = [setup, commands.get(source, "").replace(str(ROOT), ""), *map(hash_of, includes.get(source, []))]
        stamp = PASSED / hashlib.sha256("\n".join(parts).encode()).hexdigest()
        if source in includes and stamp.exists():
            return True
        flags = ["--", *PLUGIN_FLAGS] if source == PLUGIN else []
        run = subprocess.run([*tidy, name, *flags], capture_output=True, text=True, check=False)
        if run.returncode == 0:
            stamp.touch()
        else:
            print(run.stdout, run.stderr, flush=True)
        return run.returncode == 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(passes, sys.argv[1:]))) else 1


if __name__ == "__main__":
    sys.exit(main())
