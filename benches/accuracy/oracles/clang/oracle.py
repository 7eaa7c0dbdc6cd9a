#!/usr/bin/python3
"""Print the truth rows of a C or C++ corpus, as clang resolves it.

Needs libclang 19 or later with its Python bindings and builtin headers, and the system's C and
C++ library headers. On Debian: python3-clang-19 libclang1-19 libclang-common-19-dev g++.

    oracle.py FOLDER [--uses] [--except GLOB]... -- COMPILER_FLAG... | xz > truth/NAME.tsv.xz

Every .c, .cc and .cpp file in FOLDER that no GLOB matches is one translation unit. Globs and flags
are relative to FOLDER; each corpus's toml records its own. Clang's errors go to standard error.

With --uses, it prints the fields, globals and enum members of a C corpus and their uses instead,
in the rows that uses.py describes.
"""

import argparse
import ctypes
import fnmatch
import functools
import os
import re
import sys
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clang import cindex
from clang.cindex import Cursor, LinkageKind, SourceLocation, SourceRange, StorageClass, TranslationUnit, Type, TypeKind
from clang.cindex import CursorKind as K

FUNCTIONS = {K.FUNCTION_DECL, K.FUNCTION_TEMPLATE, K.CXX_METHOD, K.CONSTRUCTOR, K.DESTRUCTOR, K.CONVERSION_FUNCTION}
VARIABLES = {K.VAR_DECL, K.PARM_DECL, K.FIELD_DECL}
NAMES = {K.DECL_REF_EXPR, K.MEMBER_REF_EXPR, K.MEMBER_REF}
TYPE_NAMES = {K.TYPE_REF, K.TEMPLATE_REF}
WRAPPERS = {K.UNEXPOSED_EXPR, K.PAREN_EXPR}
DIRECTIVES = {K.MACRO_DEFINITION, K.MACRO_INSTANTIATION, K.INCLUSION_DIRECTIVE}
INCREMENTS = range(1, 5)  # CXUnaryOperatorKind's x++, x--, ++x and --x.
RANGE_FOR_CALLS = ("begin", "end", "operator++", "operator*", "operator!=", "operator==")

BUILTIN = re.compile(r"__(builtin|atomic|sync|c11)_")
OPERATOR = re.compile(r"operator\b")
ARGUMENTS = re.compile(rb"[\s)]*[(<]")
INITIALIZER = re.compile(rb"\w+\s*[({]")
# The group `name` reads like a call or a construction; the rest steps over comments and literals.
CALL_LIKE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|R"(?P<mark>\w*)\(.*?\)(?P=mark)"|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"|(?P<name>~?\w+)\b(?=\s*(?:<[^;{}]{0,200}>\s*)?(?:[({]|\w+\s*[({;=]))|\w+",
    re.DOTALL,
)
WORD = re.compile(rb"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?P<name>\w+)""", re.DOTALL)

Row = tuple[str | int, ...]


class Place(NamedTuple):
    path: str
    line: int
    offset: int


class Definition(NamedTuple):
    name: str
    end: Place


class Call(NamedTuple):
    site: Place
    name: str
    written: bool
    target: Place | str  # Where the callee is defined, or its USR if the unit has no definition.
    declared_in_corpus: bool


class Use(NamedTuple):
    site: Place
    name: str
    declaration: Place  # The one that the unit sees, which may be `extern`.
    variable: Place | str | None  # What all the declarations of a global have in common.


class RangeList(ctypes.Structure):
    _fields_ = [("count", ctypes.c_uint), ("ranges", ctypes.POINTER(SourceRange))]


# What the bindings leave out, on a handle of its own so that their prototypes stay as they are.
LIB = ctypes.CDLL(cindex.conf.get_filename())
LIB.clang_getAllSkippedRanges.restype = ctypes.POINTER(RangeList)
LIB.clang_getFileName.restype = cindex._CXString


@functools.cache
def corpus_path(file: int) -> str | None:
    """The path of a CXFile if it lies in the corpus. Handles last for one translation unit."""
    name = LIB.clang_getFileName(ctypes.c_void_p(file))
    path = os.path.relpath(os.path.realpath(cindex.conf.lib.clang_getCString(name)))
    return None if path.startswith("../") else path


def place(location: SourceLocation, view: str = "File") -> Place | None:
    """A token of a macro's body is at its Spelling there, and in the File view at the macro's use.
    A token of a macro's argument is in both views where it stands, and at its Expansion at the use.
    """
    file, line, offset = ctypes.c_void_p(), ctypes.c_uint(), ctypes.c_uint()
    decompose = getattr(LIB, f"clang_get{view}Location")
    decompose(location, ctypes.byref(file), ctypes.byref(line), None, ctypes.byref(offset))
    path = corpus_path(file.value) if file.value else None
    return Place(path, line.value, offset.value) if path else None


@functools.cache
def source(path: str) -> bytes:
    return Path(path).read_bytes()


def written_at(cursor: Cursor, text: str) -> Place | None:
    """Where the cursor is, if `text` stands there and no macro's body supplied it."""
    at = place(cursor.location)
    if not at or at != place(cursor.location, "Spelling"):
        return None
    word = re.compile(re.escape(text.encode()) + rb"(?!(?<=\w)\w)")
    return at if word.match(source(at.path), at.offset) else None


def bare_name(cursor: Cursor) -> str:
    name: str = cursor.spelling
    return name if OPERATOR.match(name) else name.partition("<")[0]


def classes_in(type_: Type, depth: int = 2) -> Iterator[str]:
    """The class that a value is, and those that it may hold by its template arguments."""
    type_ = type_.get_canonical()
    if type_.kind == TypeKind.CONSTANTARRAY:
        yield from classes_in(type_.element_type, depth)
    elif type_.kind in (TypeKind.RECORD, TypeKind.UNEXPOSED):
        yield bare_name(type_.get_declaration())
        for number in range(type_.get_num_template_arguments() if depth else 0):
            yield from classes_in(type_.get_template_argument_type(number), depth - 1)


def target_of(function: Cursor) -> Place | str:
    """An instantiation stands where its pattern does; an explicit specialization stands elsewhere."""
    while (definition := function.get_definition()) is None:
        pattern = cindex.conf.lib.clang_getSpecializedCursorTemplate(function)
        if pattern is None or pattern.location != function.location:
            return str(function.get_usr())
        function = pattern
    if function.is_pure_virtual_method():
        return str(function.get_usr())  # Having a body too makes it two defs, and its calls open.
    return place(definition.location) or ""


def unwrap(cursor: Cursor) -> Cursor:
    while cursor.kind in WRAPPERS and len(inner := list(cursor.get_children())) == 1:
        cursor = inner[0]
    return cursor


def file_rows(path: str, skipped: frozenset[int]) -> Iterator[Row]:
    yield "file", path, len(source(path))
    firsts, lasts = (sorted(n for n in skipped if n + step not in skipped) for step in (-1, 1))
    yield from (("skip", path, first, last) for first, last in zip(firsts, lasts, strict=True))


class Oracle(ABC):
    """Keeps track of the files and lines that clang compiled."""

    def __init__(self) -> None:
        self.skipped: dict[str, frozenset[int]] = {}
        self.walked: set[tuple[str, frozenset[int]]] = set()

    def add_unit(self, unit: TranslationUnit) -> None:
        corpus_path.cache_clear()
        fresh = set()
        for path, lines in self.skipped_lines(unit).items():
            self.skipped[path] = self.skipped.get(path, lines) & lines
            # A header is walked once for each way in which its conditionals fall.
            if (path, lines) not in self.walked or path == unit.spelling:
                self.walked.add((path, lines))
                fresh.add(path)
        for cursor in unit.cursor.get_children():
            if (at := place(cursor.location)) and at.path in fresh:
                self.add_top_level(cursor)

    @abstractmethod
    def add_top_level(self, cursor: Cursor) -> None: ...

    @abstractmethod
    def rows(self) -> Iterator[Row]: ...

    @staticmethod
    def skipped_lines(unit: TranslationUnit) -> dict[str, frozenset[int]]:
        """For each corpus file of the unit, the lines left out every time that it was included."""
        files = [unit.get_file(unit.spelling), *(inclusion.include for inclusion in unit.get_includes())]
        entered = Counter(corpus_path(ctypes.cast(file.obj, ctypes.c_void_p).value) for file in files)
        left_out: dict[str, Counter[int]] = {path: Counter() for path in entered if path}
        ranges = LIB.clang_getAllSkippedRanges(unit.obj)
        for span in ranges.contents.ranges[: ranges.contents.count]:
            if (first := place(span.start)) and (last := place(span.end)):
                left_out[first.path].update(range(first.line + 1, last.line))
        LIB.clang_disposeSourceRangeList(ranges)
        return {p: frozenset(n for n, times in lines.items() if times >= entered[p]) for p, lines in left_out.items()}


class CallOracle(Oracle):
    def __init__(self) -> None:
        super().__init__()
        self.definitions: dict[Place, Definition] = {}
        self.bodies: dict[str, set[Place]] = defaultdict(set)  # By USR, generated functions included.
        self.calls: set[Call] = set()
        self.unresolved: set[tuple[Place, str]] = set()
        self.possible: set[tuple[Place, str]] = set()  # Implicit calls that the syntax tree leaves out.
        self.understood: set[Place] = set()  # The names whose meaning clang told.

    def add_top_level(self, cursor: Cursor) -> None:
        if cursor.kind not in DIRECTIVES:
            self.walk(cursor, ())

    def walk(self, cursor: Cursor, type_names: Sequence[Cursor]) -> None:
        """`type_names` spell the type, if the cursor may be a construction that names it."""
        kind, children = cursor.kind, list(cursor.get_children())
        if kind in FUNCTIONS:
            self.add_function(cursor, children)
        elif kind == K.CALL_EXPR:
            self.add_call(cursor, children, type_names)
        elif kind in NAMES or kind in VARIABLES:
            meaning = cursor.referenced
            if meaning is not None and meaning.kind in VARIABLES and (at := place(cursor.location)):
                self.understood.add(at)
        elif kind == K.CXX_DELETE_EXPR and children:
            self.may_call(cursor, [f"~{c}" for c in classes_in(children[0].type.get_canonical().get_pointee())])
        elif kind == K.CXX_FOR_RANGE_STMT:
            self.may_call(cursor, RANGE_FOR_CALLS)

        names_type = kind in (K.CXX_NEW_EXPR, K.CXX_FUNCTIONAL_CAST_EXPR, K.CONSTRUCTOR, K.FUNCTION_TEMPLATE)
        if kind == K.VAR_DECL and (at := written_at(cursor, cursor.spelling)):
            names_type = bool(INITIALIZER.match(source(at.path), at.offset))
        before: list[Cursor] = []
        for child in children:
            if child.kind in TYPE_NAMES:
                before.append(child)
            elif child.kind != K.NAMESPACE_REF:
                self.walk(child, type_names if kind == K.UNEXPOSED_EXPR else before if names_type else ())
                before = []

    def may_call(self, cursor: Cursor, names: Sequence[str]) -> None:
        if names and (at := place(cursor.location)):
            self.possible.update((at, name) for name in names)

    def add_function(self, function: Cursor, children: list[Cursor]) -> None:
        at, end = place(function.location), place(function.extent.end)
        body = next((c for c in children if c.kind in (K.COMPOUND_STMT, K.CXX_TRY_STMT)), None)
        if not at or not end:
            return
        self.understood.add(at)
        if body is not None:
            self.bodies[function.get_usr()].add(at)
            if written_at(body, "{" if body.kind == K.COMPOUND_STMT else "try") is None:
                return
        elif function.is_pure_virtual_method():
            self.bodies[function.get_usr()].add(at)
        else:
            return
        if at == place(function.location, "Spelling") == place(function.location, "Expansion"):
            self.definitions[at] = Definition(bare_name(function), end)
        if function.kind in (K.CONSTRUCTOR, K.DESTRUCTOR):
            members = function.semantic_parent.get_children()
            parts = [m.type for m in members if m.kind in (K.CXX_BASE_SPECIFIER, K.FIELD_DECL)]
            destroys = function.kind == K.DESTRUCTOR
            self.may_call(function, ["~" * destroys + c for part in parts for c in classes_in(part, 2 * destroys)])

    def add_call(self, call: Cursor, children: list[Cursor], type_names: Sequence[Cursor]) -> None:
        function = call.referenced
        self.may_call(call, [f"~{c}" for c in classes_in(call.type)])
        token: Place | None = None
        if function is not None and function.kind == K.CONSTRUCTOR:
            if call.type.get_canonical().kind == TypeKind.RECORD:
                spelled = [*type_names, *(c for c in children if c.kind in TYPE_NAMES)]
                token = next(filter(None, (written_at(c, bare_name(function)) for c in reversed(spelled))), None)
        elif function is None or not OPERATOR.match(function.spelling):
            if not children or (callee := unwrap(children[0])).kind not in NAMES:
                return
            function = callee.referenced
            if function is None or function.kind not in FUNCTIONS:
                is_overload_set = function is not None and function.kind == K.OVERLOADED_DECL_REF
                if is_overload_set and (at := place(function.location)):
                    self.unresolved.add((at, bare_name(function)))
                return
            self.add_forwarded_construction(callee)
            name = bare_name(function)
            token = written_at(callee, name)
            if token and not ARGUMENTS.match(source(token.path), token.offset + len(name)):
                token = None  # Only the name is a macro's argument: the macro's body makes the call.
        if function.kind in FUNCTIONS and (site := token or place(call.location)):
            if token:
                self.understood.add(token)
            name = bare_name(function)
            in_corpus = place(function.location) is not None and not BUILTIN.match(name)
            self.calls.add(Call(site, name, token is not None, target_of(function), in_corpus))

    def add_forwarded_construction(self, callee: Cursor) -> None:
        """`make_unique<T>(..)` and `items.emplace_back(..)` construct a T somewhere else."""
        for child in callee.get_children():
            if child.kind in TYPE_NAMES and child.location.offset >= callee.location.offset:
                self.may_call(callee, [bare_name(child.referenced), *classes_in(child.type, 0)])
            elif "emplace" in callee.spelling and child.kind.is_expression():
                held = child.type.get_canonical()
                self.may_call(callee, list(classes_in(held.get_pointee() if held.kind == TypeKind.POINTER else held)))

    def unexplained(self) -> Iterator[tuple[Place, str]]:
        """What reads like a call but has no meaning in the syntax tree: dependent calls,
        calls in erroneous code, and calls in an argument that its macro throws away."""
        for start, definition in self.definitions.items():
            text, line, offset = source(start.path), start.line, start.offset
            for match in CALL_LIKE.finditer(text, start.offset, definition.end.offset):
                if match["name"]:
                    line, offset = line + text.count(b"\n", offset, match.start()), match.start()
                    at = Place(start.path, line, offset)
                    if at not in self.understood and line not in self.skipped[at.path]:
                        yield at, match["name"].decode()

    def rows(self) -> Iterator[Row]:
        for path, lines in self.skipped.items():
            yield from file_rows(path, lines)
        for at, definition in self.definitions.items():
            yield "def", at.path, at.line, definition.end.line, definition.name
        for call in self.calls:
            targets = {call.target} if isinstance(call.target, Place) else self.bodies.get(call.target, set())
            if call.written and len(targets) == 1 and (target := min(targets)) in self.definitions:
                yield "call", call.site.path, call.site.line, call.name, target.path, target.line
            elif targets or call.declared_in_corpus:
                yield "open", call.site.path, call.site.line, call.name
        defined = {definition.name for definition in self.definitions.values()}
        guesses = {(at, name) for at, name in (*self.possible, *self.unexplained()) if name in defined}
        yield from (("open", at.path, at.line, name) for at, name in self.unresolved | guesses)


def global_identity(declaration: Cursor) -> Place | str | None:
    """Not the USR for a static, because that has only the last part of its file's path."""
    if declaration.kind != K.VAR_DECL or declaration.linkage == LinkageKind.NO_LINKAGE:
        return None
    if declaration.linkage == LinkageKind.INTERNAL:
        return place(declaration.canonical.location)
    return str(declaration.get_usr())


def assigned_by(cursor: Cursor, children: list[Cursor]) -> Cursor | None:
    # A designator has fields for children. So has `offsetof`, but that has a value.
    if cursor.kind == K.UNEXPOSED_EXPR and cursor.type.kind == TypeKind.VOID:
        return next((child for child in reversed(children) if child.kind == K.MEMBER_REF), None)
    if cursor.kind in (K.BINARY_OPERATOR, K.COMPOUND_ASSIGNMENT_OPERATOR):
        return unwrap(children[0]) if cursor.binary_operator.is_assignment else None
    if cursor.kind == K.UNARY_OPERATOR and LIB.clang_getCursorUnaryOperatorKind(cursor) in INCREMENTS:
        return unwrap(children[0])
    return None


class UseOracle(Oracle):
    def __init__(self) -> None:
        super().__init__()
        self.symbols: dict[Place, str] = {}
        self.locals: set[Place] = set()
        # For each global, its declarations, and how far each goes towards defining it.
        self.declarations: dict[Place | str, dict[Place, int]] = defaultdict(dict)
        self.uses: set[Use] = set()
        self.assigned: set[Place] = set()  # A macro's argument is a write if any expansion assigns to it.
        self.macro_lines: dict[str, set[int]] = defaultdict(set)
        self.understood: set[Place] = set()  # The names whose meaning clang told.

    def add_top_level(self, cursor: Cursor) -> None:
        if cursor.kind not in DIRECTIVES:
            self.walk(cursor, in_body=False)
        elif cursor.kind == K.MACRO_DEFINITION and (at := place(cursor.location)) and (end := place(cursor.extent.end)):
            self.macro_lines[at.path].update(range(at.line, end.line + 1))

    def walk(self, cursor: Cursor, in_body: bool) -> None:
        kind, children = cursor.kind, list(cursor.get_children())
        if kind.is_declaration():
            self.add_declaration(cursor, in_body)
        elif kind in NAMES or kind in (K.TYPE_REF, K.LABEL_REF, K.LABEL_STMT):
            self.add_name(cursor)
        elif (target := assigned_by(cursor, children)) is not None and target.kind in NAMES:
            self.assigned.update(filter(None, [written_at(target, target.spelling)]))
        for child in children:
            self.walk(child, in_body or kind == K.COMPOUND_STMT)

    def add_declaration(self, cursor: Cursor, in_body: bool) -> None:
        if not cursor.spelling or not (at := place(cursor.location)):
            return
        if written := written_at(cursor, cursor.spelling):
            self.understood.add(at)
        if cursor.kind not in (K.VAR_DECL, K.FIELD_DECL, K.ENUM_CONSTANT_DECL):
            return
        if in_body:
            if cursor.kind != K.FIELD_DECL:
                self.locals.add(at)
            return
        if written:
            self.symbols[at] = cursor.spelling
        if variable := global_identity(cursor):
            # `int n;` is no definition to clang, but the linker gets it if there is no other.
            self.declarations[variable][at] = cursor.is_definition() + (cursor.storage_class != StorageClass.EXTERN)

    def add_name(self, cursor: Cursor) -> None:
        meaning = cursor if cursor.kind == K.LABEL_STMT else cursor.referenced
        if meaning is None or not meaning.spelling or not (site := written_at(cursor, meaning.spelling)):
            return
        self.understood.add(site)
        if meaning.kind in (K.VAR_DECL, K.FIELD_DECL, K.ENUM_CONSTANT_DECL) and (at := place(meaning.location)):
            self.uses.add(Use(site, meaning.spelling, at, global_identity(meaning)))

    def symbol_of(self, use: Use) -> Place | None:
        """None if a macro's body or a function's declares it, or if several files define it."""
        target = use.declaration
        if use.variable and (ranks := self.declarations.get(use.variable)):
            best = [at for at, rank in ranks.items() if rank == max(ranks.values())]
            if target not in best:
                if len(best) > 1:
                    return None
                target = best[0]
        return target if self.symbols.get(target) == use.name else None

    def unexplained(self, path: str, skipped: frozenset[int]) -> Iterator[Row]:
        """Words that mean nothing in the syntax tree: macros, and arguments that a macro quotes or throws away."""
        names, text, line, offset = set(self.symbols.values()), source(path), 1, 0
        for match in WORD.finditer(text):
            if match["name"] and (name := match["name"].decode()) in names:
                line, offset = line + text.count(b"\n", offset, match.start()), match.start()
                if line not in skipped and Place(path, line, offset) not in self.understood:
                    yield "open", path, line, name

    def rows(self) -> Iterator[Row]:
        for path, lines in self.skipped.items():
            skipped = lines | self.macro_lines[path]
            yield from file_rows(path, skipped)
            yield from self.unexplained(path, skipped)
        yield from (("symbol", at.path, at.line, name) for at, name in self.symbols.items())
        for use in self.uses:
            if target := self.symbol_of(use):
                role = "write" if use.site in self.assigned else "read"
                yield "use", use.site.path, use.site.line, role, use.name, target.path, target.line
            elif use.variable or use.declaration not in self.locals:
                yield "open", use.site.path, use.site.line, use.name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--except", dest="excluded", action="append", default=[], metavar="GLOB")
    parser.add_argument("--uses", action="store_true", help="print the uses of fields, globals and enum members")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, flags = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    os.chdir(args.folder)
    sys.setrecursionlimit(20_000)

    paths = sorted(str(p) for p in Path().rglob("*") if p.suffix in (".c", ".cc", ".cpp"))
    paths = [p for p in paths if not any(fnmatch.fnmatch(p, glob) for glob in args.excluded)]
    oracle, index, errors = UseOracle() if args.uses else CallOracle(), cindex.Index.create(), 0
    for path in paths:
        try:
            unit = index.parse(path, [*flags, "-w"], options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD)
        except cindex.TranslationUnitLoadError:
            sys.exit(f"clang cannot read {path} with these flags")
        for diagnostic in unit.diagnostics:
            errors += 1
            print(diagnostic.format(), file=sys.stderr)
        oracle.add_unit(unit)
    print(f"{len(paths)} translation units, {errors} errors", file=sys.stderr)
    order = ["file", "def", "call", "symbol", "use", "open", "skip"]
    for row in sorted(set(oracle.rows()), key=lambda row: (order.index(str(row[0])), row)):
        print(*row, sep="\t")


if __name__ == "__main__":
    main()
