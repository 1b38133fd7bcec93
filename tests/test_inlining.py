"""The kernels' speed rests on forced inlining. GCC's preprocessor stands in for MSVC's here."""

import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import pytest
from manual import ROOT

# What Cython writes before it includes any header of ours.
KERNEL = """
#ifndef __has_attribute
#define __has_attribute(x) 0
#endif
#include "simd.hpp"
CYTHON_INLINE void kernel_step();
"""
AS_MSVC = "#undef __has_attribute\n#undef __clang__\n#define _MSC_VER 1940\n"


@pytest.mark.parametrize(
    ("compiler", "keyword"),
    [("", "always_inline"), (AS_MSVC, "__forceinline")],
    ids=["gcc", "msvc"],
)
def test_inlining_is_forced_in_xsimd_the_primitives_and_the_kernels(compiler, keyword, tmp_path):
    if not shutil.which("g++") or not (pythran := find_spec("pythran")):
        pytest.skip("needs g++, and xsimd's headers from pythran")
    (tmp_path / "intrin.h").touch()  # one of MSVC's own headers
    folders = [ROOT / "src/_core/common", Path(pythran.origin).parent, tmp_path]
    command = [
        "g++",
        "-std=c++17",
        "-w",
        "-E",
        "-P",
        *(f"-I{each}" for each in folders),
        "-xc++",
        "-",
    ]
    source = subprocess.check_output(command, input=compiler + KERNEL, text=True)
    for function in (r"batch<T, A> copysign", r"vec<T> splat", r"void kernel_step"):
        declarations = re.findall(rf"^.*{function}\(", source, re.MULTILINE)
        assert declarations
        assert all(keyword in declaration for declaration in declarations)
