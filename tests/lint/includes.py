"""Checks which folders of the source tree include which.

    includes.py TOP

fails if two folders under src/, pmpi/ and reports/ include each other, directly or through others,
if one includes what FORBIDDEN denies it, or if the runtime includes MPI's header. A folder and its
subfolder are two folders.
"""
import os
import re
import sys
from collections import deque
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Optional, Set, Tuple

ROOTS = ("src", "pmpi", "reports")

# C, and the templates and generators that C is made from.
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".inc", ".def", ".in", ".table", ".awk"}


class Rule(NamedTuple):
    """No folder in the tree `source` may include one in the tree `target`, apart from those in its
    own tree and in the trees `allowed`. A tree is a folder with its subfolders; `name/*` stands for
    each subfolder's tree, and `*` for each tree of the project."""
    source: str
    target: str
    reason: str
    allowed: Tuple[str, ...] = ()


# As docs/architecture.md has it: each includes only those before it.
REPORTS_ORDER = ("base", "table", "team", "symbols", "load", "fold", "waits", "analysis", "views",
                 "render", "trace", "export", "html", "merge", "commands")

MPI_HEADERS = {"mpi.h", "mpi-ext.h"}


def rule_of_order(folder: str) -> Rule:
    earlier = REPORTS_ORDER[:REPORTS_ORDER.index(folder)]
    return Rule(f"reports/{folder}", "reports", "a folder of reports/ knows only those before it",
                allowed=tuple(f"reports/{name}" for name in earlier))


FORBIDDEN = (
    Rule("src/common", "*", "the common helpers know nothing else of the project"),
    Rule("src/format", "*", "the format knows only the common helpers", allowed=("src/common",)),
    Rule("src", "reports", "nothing outside hpcreport knows the reports"),
    Rule("pmpi", "reports", "nothing outside hpcreport knows the reports"),
    Rule("reports", "*", "the reports share only the format and the common helpers",
         allowed=("src/format", "src/common")),
    *map(rule_of_order, REPORTS_ORDER),
    Rule("src/runtime", "pmpi", "the runtime lies beneath the MPI wrappers"),
    Rule("src/runtime", "src/itt", "the runtime lies beneath the ITT collector"),
    Rule("src/runtime/base", "src/runtime", "the base knows nothing else of the runtime"),
    Rule("src/runtime/core", "src/runtime/sources", "the core names no source"),
    Rule("src/runtime/core", "src/runtime/assembly", "the core lies beneath the assembly"),
    Rule("src/runtime/sources/*", "src/runtime/sources/*", "a source knows no other source"),
    Rule("src/runtime/sources/*", "src/runtime/assembly", "a source lies beneath the assembly"),
)


class Include(NamedTuple):
    """Both paths are relative to the top of the tree, but a system's header is as it was typed."""
    file: Path
    line: int
    header: Path
    is_of_system: bool

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: includes {self.header}"


# For each folder, the other folders that it includes, each with the first line that does so.
Graph = Dict[Path, Dict[Path, Include]]

# Literals are matched too, so that a /* inside one opens no comment.
COMMENT_OR_LITERAL = re.compile(r"""
    (?P<comment> /\* .*? \*/ | // (?: \\\n | [^\n] )* )
    | " (?: \\. | [^"\\\n] )* "
    | ' (?: \\. | [^'\\\n] )* '
""", re.VERBOSE | re.DOTALL)

DIRECTIVE = re.compile(r"""
    ^ [ \t]* \# (?: [ \t] | \\\n )* include (?: \s | \\\n )*
    (?: " (?P<quoted> [^"\n]+ ) " | < (?P<angled> [^>\n]+ ) > )
""", re.VERBOSE | re.MULTILINE)


def without_comments(text: str) -> str:
    """Every line keeps its number."""
    def blank(match: "re.Match[str]") -> str:
        return re.sub(r"[^\n]", " ", match[0]) if match["comment"] else match[0]

    return COMMENT_OR_LITERAL.sub(blank, text)


def find_header(top: Path, name: str, folders: List[Path]) -> Optional[Path]:
    """The first match in the folders. None for a header of the system."""
    for folder in folders:
        if (folder / name).is_file():
            return Path(os.path.relpath((folder / name).resolve(), top))
    # A generated header is in the build folder, under the same path as its template.
    generated = Path(os.path.normpath(name))
    return generated if generated.parts[0] in ROOTS and (top / generated).parent.is_dir() else None


def includes_in(top: Path, file: Path) -> Iterator[Include]:
    """As the compiler does, this looks beside the file for a quoted name, and then at the top,
    which is the build's one -I into the tree. Every branch of an #if counts."""
    text = without_comments(file.read_text(encoding="utf-8", errors="replace"))
    for directive in DIRECTIVE.finditer(text):
        name = directive["quoted"] or directive["angled"]
        header = find_header(top, name, [file.parent, top] if directive["quoted"] else [top])
        line = text.count("\n", 0, directive.start()) + 1
        yield Include(file.relative_to(top), line, header or Path(name), is_of_system=not header)


def files_under(root: Path) -> List[Path]:
    return sorted(path for path in root.rglob("*") if path.suffix in SUFFIXES and path.is_file())


def graph_of(includes: List[Include]) -> Graph:
    graph: Graph = {}
    for include in includes:
        if not include.is_of_system and include.file.parent != include.header.parent:
            graph.setdefault(include.file.parent, {}).setdefault(include.header.parent, include)
    return graph


def shortest_circle(graph: Graph, start: Path) -> List[Include]:
    """The includes that lead from the folder back to it, found breadth first; or none."""
    paths: "deque[Tuple[Path, List[Include]]]" = deque([(start, [])])
    reached = {start}
    while paths:
        folder, path = paths.popleft()
        for included, include in graph.get(folder, {}).items():
            if included == start:
                return [*path, include]
            if included not in reached:
                reached.add(included)
                paths.append((included, [*path, include]))
    return []


def circle_complaints(graph: Graph) -> Iterator[str]:
    """Every folder that lies on a circle is shown on at least one."""
    shown: Set[Path] = set()
    for start in sorted(graph):
        circle = [] if start in shown else shortest_circle(graph, start)
        if circle:
            folders = [include.file.parent for include in circle]
            shown.update(folders)
            route = " -> ".join(map(str, [*folders, start]))
            yield "\n  ".join([f"Folders include each other: {route}", *map(str, circle)])


def tree_holding(file: Path, pattern: str) -> Optional[Path]:
    """The folder above the file that matches a rule's source or target, if there is one."""
    depth = len(Path(pattern).parts)
    folder = Path(*file.parent.parts[:depth])
    return folder if len(folder.parts) == depth and folder.match(pattern) else None


def breaks(include: Include, rule: Rule) -> bool:
    own_tree = tree_holding(include.file, rule.source)
    if not own_tree or own_tree in include.header.parents:
        return False
    if any(tree_holding(include.header, tree) for tree in rule.allowed):
        return False
    return tree_holding(include.header, rule.target) is not None


def why_forbidden(include: Include) -> Optional[str]:
    """The first reason, if there is any."""
    if include.is_of_system:
        if include.header.name in MPI_HEADERS and tree_holding(include.file, "src/runtime"):
            return "the runtime leaves MPI to pmpi/"
        return None
    return next((rule.reason for rule in FORBIDDEN if breaks(include, rule)), None)


def forbidden_complaints(includes: List[Include]) -> Iterator[str]:
    for include in includes:
        reason = why_forbidden(include)
        if reason:
            yield f"Forbidden, since {reason}:\n  {include}"


def complaints_about(top: Path) -> List[str]:
    includes: List[Include] = []
    for root in ROOTS:
        found = [include for file in files_under(top / root) for include in includes_in(top, file)]
        if all(include.is_of_system for include in found):
            return [f"Nothing to check: no file under {top / root} includes a header of the tree"]
        includes += found
    return [*circle_complaints(graph_of(includes)), *forbidden_complaints(includes)]


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    complaints = complaints_about(Path(sys.argv[1]).resolve())
    for complaint in complaints:
        print(complaint, file=sys.stderr)
    return 1 if complaints else 0


if __name__ == "__main__":
    sys.exit(main())
