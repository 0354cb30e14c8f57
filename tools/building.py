"""The build commands that setup.cfg names."""

import shutil
from pathlib import Path

from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist
from setuptools.errors import CCompilerError, ExecError, PlatformError

SDIST_DIRECTORIES = (".ci", "docs", "reference_data", "tests", "tools")
# With these, GCC compiles on every core, and inlines functions although they are in a shared library.
GCC_FLAGS = ["-flto=auto", "-fno-semantic-interposition", "-w"]


class SourceDistribution(sdist):
    """Adds the files that the tests require. It replaces a MANIFEST.in."""

    def make_distribution(self):
        self.filelist.append("CHANGELOG.md")
        for directory in SDIST_DIRECTORIES:
            self.filelist.graft(directory)
        self.filelist.global_exclude("*.pyc")
        self.filelist.sort()
        self.filelist.remove_duplicates()
        super().make_distribution()


class BuildWithGoldenCases(build_py):
    """Copies the golden cases into the package, so that `check` works in any installation."""

    def run(self):
        if self.editable_mode:
            super().run()
            return
        package_directory = Path(self.build_lib, "conll_eval")
        shutil.rmtree(package_directory, ignore_errors=True)  # an earlier build's extension would shadow the source
        super().run()
        shutil.copytree(Path("reference_data", "conlleval"), package_directory / "regression" / "golden")


class BuildOptionalExtensions(build_ext):
    """Builds every extension or, without a working C compiler, none. The modules share one library."""

    def run(self):
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            self.warn(f"conll_eval is installed uncompiled, because: {error}")
            for path in self.get_outputs():
                Path(path).unlink(missing_ok=True)

    def build_extension(self, extension):
        if getattr(self.compiler, "compiler_so", [""])[0].endswith("gcc"):
            # Checking the generated code for warnings would take two thirds of the time, even if none is printed.
            self.compiler.compiler_so = [flag for flag in self.compiler.compiler_so if flag != "-Wall"]
            extension.extra_compile_args = [*extension.extra_compile_args, *GCC_FLAGS]
            extension.extra_link_args = [*extension.extra_link_args, *GCC_FLAGS]
        super().build_extension(extension)
