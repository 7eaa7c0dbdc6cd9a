#!/usr/bin/env python3
"""Measures whether the commands of `impact --commands` catch the breaks that a whole suite catches.

    test_selection.py python ~/src/flask --source src
    test_selection.py go ~/src/pflag --seed 2

The folder is a clean git checkout whose tests pass, with `python -m pytest` or `go test ./...`.
$CALLSCOPE names the program. Functions are drawn at random, and each in turn is made to fail as
soon as it is entered. The run fails if the commands catch under 95% of what the suite catches.
"""

import argparse
import ast
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

NEEDED_SHARE = 0.95
TIMEOUT_SECONDS = 600


@dataclass(frozen=True)
class Break:
    path: Path
    name: str
    # How many of the file's lines come before the new statement.
    index: int
    statement: str


def python_breaks(path: Path) -> Iterator[Break]:
    """One for each function whose body has its own lines and is more than `...`."""
    lines = path.read_text().splitlines()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            first = node.body[0]
            indent = lines[first.lineno - 1][: first.col_offset]
            if indent.isspace() and ast.unparse(first) != "...":
                index = min(it.lineno for it in [first, *getattr(first, "decorator_list", [])]) - 1
                yield Break(path, node.name, index, f'{indent}raise RuntimeError("broken")\n')


def go_breaks(path: Path) -> Iterator[Break]:
    """One for each function whose signature is a line of its own."""
    for index, line in enumerate(path.read_text().splitlines(), start=1):
        if match := re.fullmatch(r"func (?:\(.*?\) )?(\w+).*\{", line):
            yield Break(path, match[1], index, '\tpanic("broken")\n')


@dataclass(frozen=True)
class Language:
    files: str
    test_files: str
    breaks: Callable[[Path], Iterator[Break]]
    suite: str
    # With these variables the runner prints a line for each test, which `passed` matches.
    verbose: dict[str, str]
    passed: str
    # With these it stops at the first failure.
    hasty: dict[str, str]


LANGUAGES = {
    "python": Language(
        files="*.py",
        test_files=r"(^|/)(tests?/|test_|conftest)",
        breaks=python_breaks,
        suite="python -m pytest",
        verbose={"PYTEST_ADDOPTS": "-rp"},
        passed=r"^PASSED (.*)",
        hasty={"PYTEST_ADDOPTS": "-x --tb=no"},
    ),
    "go": Language(
        files="*.go",
        test_files=r"_test\.go$|(^|/)(testdata|_\w+)/",
        breaks=go_breaks,
        suite="go test ./...",
        verbose={"GOFLAGS": "-v"},
        passed=r"^--- PASS: (\S+)",
        hasty={"GOFLAGS": "-failfast"},
    ),
}


def run(script: str, root: Path, variables: dict[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        ["sh", "-ec", script],
        cwd=root,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )


def count_tests(script: str, root: Path, language: Language) -> int:
    """The script must pass on the unbroken tree, or a mistaken command would count as a catch."""
    result = run(script, root, language.verbose)
    if result.returncode != 0:
        sys.exit(f"{root}: this fails with nothing broken:\n{script}\n{result.stdout[-2000:]}{result.stderr}")
    return len(re.findall(language.passed, result.stdout, re.MULTILINE))


@dataclass(frozen=True)
class Outcome:
    suite_fails: bool
    commands_fail: bool
    script: str


def try_break(broken: Break, root: Path, language: Language) -> Outcome:
    original = broken.path.read_bytes()
    lines = original.splitlines(keepends=True)
    lines.insert(broken.index, broken.statement.encode())
    broken.path.write_bytes(b"".join(lines))
    try:
        command = [os.environ.get("CALLSCOPE", "callscope"), "impact", str(root), "--since", "HEAD", "--commands"]
        script = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        commands_fail = run(script, root, language.hasty).returncode != 0
        # The commands run a part of the suite, so it need only be run if they pass.
        suite_fails = commands_fail or run(language.suite, root, language.hasty).returncode != 0
        return Outcome(suite_fails, commands_fail, script)
    finally:
        broken.path.write_bytes(original)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=LANGUAGES)
    parser.add_argument("root", type=Path)
    parser.add_argument("--source", default=".", help="the folder to draw functions from")
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    root, language = arguments.root.resolve(), LANGUAGES[arguments.language]
    status = run("git status --porcelain", root, {})
    if status.returncode != 0 or status.stdout:
        sys.exit(f"{root}: not a clean git checkout\n{status.stdout}{status.stderr}")

    paths = sorted((root / arguments.source).rglob(language.files))
    sources = [path for path in paths if not re.search(language.test_files, path.relative_to(root).as_posix())]
    breaks = [it for path in sources for it in language.breaks(path)]
    if len(breaks) < arguments.count:
        sys.exit(f"{root / arguments.source}: only {len(breaks)} functions to break")
    total = count_tests(language.suite, root, language)
    counts: dict[str, int] = {}
    by_suite, by_commands, shares = 0, 0, []
    for broken in random.Random(arguments.seed).sample(breaks, arguments.count):
        outcome = try_break(broken, root, language)
        if outcome.script not in counts:
            counts[outcome.script] = count_tests(outcome.script, root, language)
        shares.append(counts[outcome.script] / total)
        by_suite += outcome.suite_fails
        by_commands += outcome.commands_fail
        verdict = "untested" if not outcome.suite_fails else "caught" if outcome.commands_fail else "MISSED"
        print(f"{verdict:9}{shares[-1]:7.1%}  {broken.path.relative_to(root)}:{broken.index} {broken.name}", flush=True)

    print(f"{len(breaks)} functions, {total} tests. Of {len(shares)} breaks the suite catches {by_suite},")
    print(f"and the commands {by_commands} of those. They run {sum(shares) / len(shares):.1%} of the tests on average.")
    sys.exit(by_commands < NEEDED_SHARE * by_suite)


if __name__ == "__main__":
    main()
