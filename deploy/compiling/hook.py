"""The hatchling hook that compiles, for a wheel or an editable install."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# hatchling loads this file by its path.
sys.path.insert(0, str(Path(__file__).parents[2]))

from deploy.compiling.builds import compiled, provide, will_compile


class CompilingHook(BuildHookInterface[Any]):
    def dependencies(self) -> list[str]:
        wanted = not compiled.is_turned_off() and will_compile()
        return self.metadata.core.optional_dependencies["compile"] if wanted else []

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if compiled.is_turned_off():
            return
        if version == "editable":
            provide(compiled.FOLDER)
            return
        # The source may be read-only. This folder lasts as long as the hook.
        self._scratch = tempfile.TemporaryDirectory()
        folder = Path(self._scratch.name, compiled.FOLDER.name)
        if provide(folder):
            build_data.update(pure_python=False, infer_tag=True)
        build_data["force_include"][str(folder)] = compiled.FOLDER.relative_to(compiled.ROOT).as_posix()
