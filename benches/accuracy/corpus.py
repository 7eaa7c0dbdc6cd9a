#!/usr/bin/env python3
"""Fetch a pinned source tree from the package registries and print its folder.

    corpus.py NAME            the corpus described by corpora/NAME.toml
    corpus.py path/NAME.toml  any other description

Trees are kept in $CALLSCOPE_CORPORA (default ~/.cache/callscope-corpora).
"""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("CALLSCOPE_CORPORA", "~/.cache/callscope-corpora")).expanduser()


def run(*command: object, cwd: Path) -> None:
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr[-2000:]}")


def untar(archive: Path, out: Path) -> None:
    run("tar", "-xf", archive, "--strip-components=1", "--no-same-owner", cwd=out)


def from_crate(spec: str, work: Path, out: Path) -> None:
    run("cargo", "info", spec, cwd=work)
    registry = Path(os.environ.get("CARGO_HOME", "~/.cargo")).expanduser() / "registry/cache"
    untar(next(registry.glob(f"*/{spec.replace('@', '-')}.crate")), out)


def from_npm(spec: str, work: Path, out: Path) -> None:
    run("npm", "pack", spec, cwd=work)
    untar(next(work.glob("*.tgz")), out)


def from_pypi(spec: str, work: Path, out: Path) -> None:
    run(sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", spec, cwd=work)
    shutil.unpack_archive(next(work.glob("*.whl")), out, "zip")


def from_conda(spec: str, work: Path, out: Path) -> None:
    out.rmdir()
    run("micromamba", "create", "-y", "--no-deps", "-p", out, "-c", "conda-forge", spec, cwd=work)


def apt_get(kind: str, work: Path) -> list[str]:
    """An apt-get command with its own package lists, which leaves the system's alone."""
    state = CACHE / f".apt-{kind}"
    for folder in ("sources", "lists/partial", "cache"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    system = Path("/etc/apt/sources.list.d/debian.sources").read_text()
    (state / "sources/debian.sources").write_text(system.replace("Types: deb\n", f"Types: {kind}\n"))
    command = [
        "apt-get",
        "-oDir::Etc::sourcelist=/dev/null",
        f"-oDir::Etc::sourceparts={state}/sources",
        f"-oDir::State::lists={state}/lists",
        f"-oDir::Cache={state}/cache",
    ]
    run(*command, "update", cwd=work)
    return command


def from_deb(spec: str, work: Path, out: Path) -> None:
    run(*apt_get("deb", work), "download", spec, cwd=work)
    run("dpkg-deb", "-x", next(work.glob("*.deb")), out, cwd=work)


def from_deb_source(spec: str, work: Path, out: Path) -> None:
    run(*apt_get("deb-src", work), "source", "--download-only", "--tar-only", spec, cwd=work)
    untar(next(p for p in work.glob("*.orig.tar.*") if p.suffix != ".asc"), out)


REGISTRIES: dict[str, Callable[[str, Path, Path], None]] = {
    "crate": from_crate,
    "npm": from_npm,
    "pypi": from_pypi,
    "conda": from_conda,
    "deb": from_deb,
    "deb-source": from_deb_source,
}


def describe(name: str) -> Path:
    return Path(name).resolve() if name.endswith(".toml") else HERE / "corpora" / f"{name}.toml"


def add_part(part: dict[str, Any], work: Path, tree: Path) -> None:
    """Unpack `from`, then the archive `unpack` inside it, and copy `take` to `into`."""
    registry, spec = part["from"].split(":", 1)
    out = work / "out"
    out.mkdir(parents=True)
    REGISTRIES[registry](spec, work, out)
    if "unpack" in part:
        archive, out = out / part["unpack"], work / "inner"
        shutil.unpack_archive(archive, out)
    shutil.copytree(
        out / part.get("take", "."),
        tree / part.get("into", "."),
        ignore=shutil.ignore_patterns(*part.get("drop", [])),
        ignore_dangling_symlinks=True,
        dirs_exist_ok=True,
    )


def fetch(name: str) -> Path:
    description = describe(name)
    tree = CACHE / description.stem
    if not tree.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE, prefix=".work-") as scratch:
            for number, part in enumerate(tomllib.loads(description.read_text())["part"]):
                add_part(part, Path(scratch, str(number)), Path(scratch, "tree"))
            Path(scratch, "tree").rename(tree)
    return tree


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(fetch(sys.argv[1]))
