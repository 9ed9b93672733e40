"""tests/lint/includes.py, on small trees with planted includes."""
import re
import sys

import pytest

from toolchain import SOURCE

LINT = SOURCE / "tests/lint/includes.py"
# The least that counts as a source tree.
SOUND = {"src/common/base.h": "#include <stdio.h>\n",
         "src/common/text.c": '#include "base.h"\n',
         "pmpi/wrapper.c": '#include "src/common/base.h"\n',
         "reports/main.c": '#include "src/common/base.h"\n'}


def including(*headers):
    return "".join(f'#include "{header}"\n' for header in headers)


def lint(job, files, status):
    """The lines that the lint prints."""
    for name, text in files.items():
        (job.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (job.folder / name).write_text(text)
    return job.run(sys.executable, LINT, ".", status=status).err.splitlines()


def test_a_diamond_is_no_circle(job):
    assert lint(job, {**SOUND, "src/a/a.h": including("src/b/b.h", "src/c/c.h", "config.h"),
                      "src/b/b.h": including("src/d/d.h"), "src/c/c.h": including("src/d/d.h"),
                      "src/d/d.h": ""}, 0) == []


def test_a_circle_of_two_folders_needs_no_circle_of_files(job):
    assert lint(job, {**SOUND, "src/a/a.c": "/* One,\n two. */\n" + including("src/b/b.h"),
                      "src/b/b.c": including("src/a/a.h"), "src/a/a.h": "", "src/b/b.h": ""},
                1) == ["Folders include each other: src/a -> src/b -> src/a",
                       "  src/a/a.c:3: includes src/b/b.h",
                       "  src/b/b.c:1: includes src/a/a.h"]


def test_a_circle_of_three_through_a_template(job):
    assert lint(job, {**SOUND, "pmpi/wrappers.in": "@ head\n" + including("src/r/r.h"),
                      "src/r/r.h": including("src/s.h"), "src/s.h": including("pmpi/p.h"),
                      "pmpi/p.h": ""},
                1) == ["Folders include each other: pmpi -> src/r -> src -> pmpi",
                       "  pmpi/wrappers.in:2: includes src/r/r.h",
                       "  src/r/r.h:1: includes src/s.h",
                       "  src/s.h:1: includes pmpi/p.h"]


def test_each_separate_circle_is_shown(job):
    pairs = {f"src/{one}/x.h": including(f"src/{other}/x.h")
             for one, other in ("ab", "ba", "cd", "dc")}
    assert lint(job, {**SOUND, **pairs}, 1)[::3] == [
        "Folders include each other: src/a -> src/b -> src/a",
        "Folders include each other: src/c -> src/d -> src/c"]


def with_subfolder(text):
    """src/a includes its subfolder, whose header holds the text."""
    return {**SOUND, "src/a/a.h": including("sub/sub.h"), "src/a/sub/sub.h": text}


@pytest.mark.parametrize("text", [
    '#include "src/a/a.h"', "#include <src/a/a.h>", '#include "../a.h"',
    '#include "./../../a/a.h"', '#include "src/common/../a/a.h"', '  #  include"../a.h" // why',
    '/* why */ #include /* and */ "../a.h"', '#include \\\n    "../a.h"',
    '#ifdef RARE\n#include "../a.h"\n#endif', 'char *s = "/*";\n#include "../a.h"\n/* */',
    'char c = \'"\'; // /*\n#include "../a.h"\n/* */'])
def test_every_spelling_is_followed(job, text):
    heading, _, way_back = lint(job, with_subfolder(text), 1)
    assert heading.endswith("src/a -> src/a/sub -> src/a")
    assert way_back.endswith("includes src/a/a.h")


@pytest.mark.parametrize("text", [
    '// #include "../a.h"', '/* #include "../a.h" */', '/*\n#include "../a.h"\n*/',
    '// goes on \\\n#include "../a.h"', 'puts("#include <src/a/a.h>");', "#include <../a.h>",
    '#include "a.h"'])
def test_what_the_compiler_would_not_include(job, text):
    assert lint(job, with_subfolder(text), 0) == []


def test_a_generated_header_counts_for_its_folder(job):
    assert lint(job, with_subfolder(including("src/a/generated.h")), 1)[-1].endswith("generated.h")


def test_a_header_beside_the_file_comes_before_one_at_the_top(job):
    assert lint(job, {**with_subfolder(including("src/a/a.h")), "src/a/sub/src/a/a.h": ""}, 0) == []


@pytest.mark.parametrize("files", [{}, {name: "" for name in SOUND},
                                   {name: SOUND[name] for name in SOUND if "pmpi" not in name}],
                         ids=["no files", "no includes", "a root is missing"])
def test_an_empty_tree_does_not_pass(job, files):
    (complaint,) = lint(job, files, 1)
    assert complaint.startswith("Nothing to check")


def one_include(source, target):
    return {**SOUND, f"src/runtime/{source}/x.c": including(f"src/runtime/{target}/y.h"),
            f"src/runtime/{target}/y.h": ""}


@pytest.mark.parametrize("source, target", [
    ("base", "core"), ("base", "."), ("base", "basement"), ("core", "sources/locks"),
    ("core/calls", "sources"), ("core/calls", "assembly/output"),
    ("sources/locks", "sources/trace"), ("sources/sampler/unwinder", "sources/trace/ring"),
    ("sources/locks", "assembly")])
def test_forbidden_includes(job, source, target):
    reason, place = lint(job, one_include(source, target), 1)
    assert reason.startswith("Forbidden") and place.startswith(f"  src/runtime/{source}/x.c:1:")


@pytest.mark.parametrize("source, target", [
    ("base", "base"), ("base/unwinder", "base"), ("core", "base"), ("core/calls", "core"),
    ("sources/locks", "core/calls"), ("sources/sampler", "sources/sampler/unwinder"),
    ("assembly", "sources/locks")])
def test_allowed_includes(job, source, target):
    assert lint(job, one_include(source, target), 0) == []


def include_between(source, target):
    return {**SOUND, f"{source}/x.c": including(f"{target}/y.h"), f"{target}/y.h": ""}


@pytest.mark.parametrize("source, target", [
    ("src/runtime/core", "pmpi"), ("src/runtime/assembly/output", "src/itt"),
    ("src/runtime/sources/locks", "src/itt/include"),
    ("src/launcher", "reports/base"), ("src/runtime/base", "reports"), ("pmpi", "reports/table"),
    ("reports", "src/runtime/base"), ("reports/views", "src/itt"), ("reports/mpi", "pmpi"),
    ("reports/commands", "src/launcher"), ("reports/team", "reports/mpi"),
    ("reports/base", "reports"), ("reports/html/assets", "reports/merge"),
    ("src/common", "src/format"), ("src/common", "src/launcher"), ("src/common", "tests/unit"),
    ("src/format", "src/runtime/base"), ("src/format/tables", "src/itt"), ("src/format", "pmpi"),
    ("src/format", "reports/base")])
def test_forbidden_includes_between_the_parts(job, source, target):
    reason, place = lint(job, include_between(source, target), 1)
    assert reason.startswith("Forbidden") and place == f"  {source}/x.c:1: includes {target}/y.h"


@pytest.mark.parametrize("source, target", [
    ("pmpi", "src/runtime/core"), ("src/itt", "src/runtime/core"), ("src/launcher", "src/format"),
    ("src/runtime/base", "src/format/tables"), ("src/format", "src/format/tables"),
    ("src/format/tables", "src/common"), ("reports/base", "src/format/tables"),
    ("reports", "reports/commands"), ("reports/mpi", "reports/team")])
def test_allowed_includes_between_the_parts(job, source, target):
    assert lint(job, include_between(source, target), 0) == []


@pytest.mark.parametrize("header", ["<mpi.h>", '"mpi.h"', "<openmpi/mpi.h>", "<mpi-ext.h>"])
def test_the_runtime_may_not_include_mpi(job, header):
    files = {**SOUND, **{f"{folder}/x.c": f"#include <stdio.h>\n#include {header}\n"
                         for folder in ("src/runtime/core/calls", "pmpi", "reports/mpi")}}
    assert lint(job, files, 1) == ["Forbidden, since the runtime leaves MPI to pmpi/:",
                                   f"  src/runtime/core/calls/x.c:2: includes {header[1:-1]}"]


def test_the_common_helpers_may_include_the_system_and_the_configuration(job):
    text = '#include <sys/stat.h>\n#include "config.h"\n'
    assert lint(job, {**SOUND, "src/common/x.c": text, "config.h": ""}, 0) == []


def documented_pairs():
    """Each folder of reports/ with each later one, in the manual's order."""
    manual = (SOURCE / "docs/architecture.md").read_text()
    listing = re.search(r"includes only those before it:\s+```text\n(.*?)```", manual, re.S)
    order = listing[1].split()
    assert len(order) > 1
    return [(earlier, later) for i, earlier in enumerate(order) for later in order[i + 1:]]


def reports_including(pairs):
    files = dict(SOUND)
    for source, target in pairs:
        files[f"reports/{source}/to_{target}.c"] = including(f"reports/{target}/y.h")
        files[f"reports/{target}/y.h"] = ""
    return files


def test_a_folder_of_reports_may_include_every_earlier_one(job):
    backwards = [(later, earlier) for earlier, later in documented_pairs()]
    assert lint(job, reports_including(backwards), 0) == []


def test_a_folder_of_reports_may_include_no_later_one_even_without_a_circle(job):
    lines = lint(job, reports_including(documented_pairs()), 1)
    assert set(lines[::2]) == {"Forbidden, since a folder of reports/ knows only those before it:"}
    assert set(lines[1::2]) == {f"  reports/{earlier}/to_{later}.c:1: includes reports/{later}/y.h"
                                for earlier, later in documented_pairs()}
