#!/usr/bin/env python3
"""Print the rows for the table that mcount.c left beside PROGRAM. Needs llvm-symbolizer.

    native_calls.py TREE PROGRAM

A function counts only if the source names it where the debug information says that it starts. That leaves out
implicit members, derives, initialisers of globals, and functions that a macro names.
"""

import json
import os
import re
import struct
import subprocess
import sys
from array import array
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple


class Frame(NamedTuple):
    path: str
    line: int
    start: int
    name: str
    address: int


@cache
def source(path: str) -> list[str]:
    return Path(path).read_text(errors="replace").split("\n")


def written_name(symbol: str, path: str, line: int) -> str | None:
    text = source(path)[line - 1]
    if path.endswith(".rs"):
        if symbol.startswith("{closure"):
            return "<closure>"
        name = symbol.split("<")[0]
        return name if re.search(rf"\bfn\s+(r#)?{re.escape(name)}\b", text) else None
    if symbol.startswith("operator"):
        if "operator" in text:
            return None if "= default" in text else symbol
        return "<closure>" if symbol.startswith("operator()") else None
    name = symbol.split("<")[0]
    written = re.search(rf"(?<![\w~]){re.escape(name)}\s*\)?\s*(\(|$)", text)
    made = re.search(r"= default|^\s*(class|struct) [^(]*$|^\s*[A-Z_]+\(", text) and not text.rstrip().endswith("){")
    return name if written and not made else None


def frames(tree: str, program: str, addresses: list[int]) -> dict[int, list[Frame | None]]:
    """The frames at each address, innermost first. There are several where a function was inlined."""
    command = ["llvm-symbolizer", "--output-style=JSON", "--functions=short", "--no-demangle", f"--obj={program}"]
    asked = "".join(f"{address - 1:#x}\n" for address in addresses)
    answers = subprocess.run(command, input=asked, stdout=subprocess.PIPE, text=True, check=True).stdout

    def frame(symbol: dict[str, Any]) -> Frame | None:
        path, start = os.path.normpath(symbol["StartFileName"] or symbol["FileName"]), symbol["StartLine"]
        if not path.startswith(tree) or not start or not Path(path).is_file():
            return None
        # Code from a macro of another file, or from above the function, is placed at the function.
        inside = os.path.normpath(symbol["FileName"]) == path and symbol["Line"] >= start
        name = written_name(symbol["FunctionName"], path, start)
        line, address = symbol["Line"] if inside else start, int(symbol["StartAddress"] or "0", 16)
        return Frame(path.removeprefix(tree), line, start, name, address) if name else None

    return {
        address: [frame(symbol) for symbol in json.loads(answer)["Symbol"]]
        for address, answer in zip(addresses, answers.splitlines(), strict=True)
    }


def static_target(image: bytes, site: int) -> int | None:
    """Where the x86-64 call that returns to `site` goes, if that was settled at link time."""
    (start,), (size, count) = struct.unpack_from("Q", image, 32), struct.unpack_from("HH", image, 54)
    segments = [struct.unpack_from("IIQQQQ", image, start + n * size) for n in range(count)]

    def read(address: int, length: int) -> bytes:
        for kind, _, offset, first, _, stored in segments:
            if kind == 1 and first <= address < first + stored:
                at = offset + address - first
                return image[at : at + length]
        return b""

    code = read(site - 6, 6)
    target = site + int.from_bytes(code[2:], "little", signed=True)
    if code[:2] == b"\xff\x15":
        return int.from_bytes(read(target, 8), "little") or None
    return target if code[1:2] == b"\xe8" and read(target, 1) else None


def main() -> None:
    tree, program = f"{Path(sys.argv[1]).resolve()}/", sys.argv[2]
    pairs = [divmod(pair, 1 << 32) for pair in array("Q", Path(f"{program}.pairs").read_bytes()) if pair]
    at = frames(tree, program, sorted({address for pair in pairs for address in pair}))
    image = Path(program).read_bytes()
    for site, entry in pairs:
        # An optimised library's tail call leaves no frame, so its caller seems to have made the call.
        entered = at[entry][-1]
        if at[site][0] and entered and static_target(image, site) not in (None, 0, entered.address):
            continue
        chain = [at[entry][-1], *at[site]]
        for callee, caller in pairwise(chain):
            # The compiler makes several functions of one destructor, which call each other.
            if caller and callee and not (callee.name[0] == "~" and caller.name == callee.name):
                print(caller.path, caller.line, caller.name, callee.path, callee.start, callee.name, sep="\t")


if __name__ == "__main__":
    main()
