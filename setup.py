"""Adds the native kernel to the build. setup.cfg describes the rest of the package."""

import shutil
import sys
import sysconfig
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

ROOT = Path(__file__).absolute().parent
sys.path.insert(0, str(ROOT))

from cook_rules.code_digests import keep_all  # noqa: E402
from cook_rules.native.build import Target, build, quickest_variant, target_for  # noqa: E402
from cook_rules.native.files import LIBRARIES  # noqa: E402


class PlatformDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True

    def asked_platform(self) -> str | None:
        """`--plat-name` asks for another system's wheel."""
        return self.get_option_dict("bdist_wheel").get("plat_name", (None, None))[1]

    def kernel_target(self) -> Target:
        return target_for(self.asked_platform() or sysconfig.get_platform())


class BuildWithKernel(build_py):
    def run(self) -> None:
        target = self.distribution.kernel_target()
        if not self.editable_mode:
            # A file that an earlier build left there would be shipped, and if C, make the library look stale.
            shutil.rmtree(self.build_lib, ignore_errors=True)
            build(target, self.build_lib / LIBRARIES.relative_to(ROOT), target.variants)
        # However it was installed, `scons` in this folder imports this folder's code.
        if not self.distribution.asked_platform():
            build(target, LIBRARIES, [quickest_variant(target)] if self.editable_mode else target.variants)
        super().run()
        if not self.editable_mode:
            keep_all(Path(self.build_lib))


class WheelForAnyPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", self.distribution.kernel_target().wheel_tag


setup(
    distclass=PlatformDistribution, cmdclass={"build_py": BuildWithKernel, "bdist_wheel": WheelForAnyPython}
)
