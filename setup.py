"""Compiles the modules that run for each record. pyproject.toml describes the package."""

import os
import re
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

MARK = "# mypyc: compiled"
INLINED = re.compile(r"^ *# mypyc: inline\n *def (\w+)", re.MULTILINE)
C_FLAGS = [
    "-ffp-contract=off",  # fused multiply-add would make the weights depend on compiler and CPU
    "-fno-math-errno",  # mypyc checks domains itself
    "-Wno-error",
]


def force_inlining(c_file: Path, sources: list[str]) -> None:
    """Has the C compiler inline each function that follows a `# mypyc: inline` comment.

    mypyc's checks make a small function look too large to be worth it.
    """
    names = "|".join(
        rf"{Path(source).stem}___(?:[A-Z]\w*___)?{name}"
        for source in sources
        for name in INLINED.findall(Path(source).read_text("utf-8"))
    )
    definitions = re.compile(rf"^(?!inline )\w.*CPyDef_(?:\w+___)?(?:{names})\(.*{{$", re.MULTILINE)
    text = definitions.sub(
        r"inline __attribute__((always_inline)) \g<0>", c_file.read_text("utf-8")
    )
    c_file.write_text(text, "utf-8")


compiled = sorted(
    str(path) for path in Path("streamlin").rglob("*.py") if MARK in path.read_text("utf-8")
)
extensions = mypycify(
    ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", *compiled],
    group_name="streamlin._native",
    opt_level=os.environ.get("MYPYC_OPT_LEVEL", "3"),
    debug_level="0",
)
for extension in extensions:
    extension.extra_compile_args = [*extension.extra_compile_args, *C_FLAGS]
for c_file in extensions[0].sources:
    force_inlining(Path(c_file), compiled)
setup(ext_modules=extensions)
