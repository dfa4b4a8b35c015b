"""Which assets a cook starts from. All that they reach comes with them."""

from cook_rules.core.errors import MISCONFIGURED, WARNING, Problem
from cook_rules.core.request import Input, Request
from cook_rules.importers.registry import PLAIN
from cook_rules.planning.assets import Asset, AssetGraph
from cook_rules.planning.catalog import File
from cook_rules.planning.globs import compile_globs
from cook_rules.planning.tree import asset_path

_UNUSED_MTL = "no model uses it, so it is not packed; name it in an OBJ's mtllib line or delete it"


def is_never_alone(file: File) -> bool:
    """A material library or a shader include is no asset, even if nothing uses it."""
    return file.importer is PLAIN and file.path.lower().endswith((".mtl", ".glsl"))


class Selection:
    def __init__(self, request: Request, graph: AssetGraph) -> None:
        self._graph, self._catalog = graph, graph.catalog
        self.seeds: list[Asset] = []
        self.broken: set[str] = set()  # wanted files that gave no assets
        self.problems: list[Problem] = []
        if folders := {given.folder for given in request.inputs if not given.file}:
            self._select_folders(request, folders)
        for given in request.inputs:
            if given.file:
                self._select_file(given)

    def _select_folders(self, request: Request, folders: set[str]) -> None:
        tree, options = self._catalog.tree, request.options
        configs = [tree.configs[folder] for folder in sorted(folders)]
        roots = options.roots or tuple(pattern for config in configs for pattern in config.roots)
        always = (*options.always, *(pattern for config in configs for pattern in config.always))
        is_root, is_kept = compile_globs(roots), compile_globs(always)
        consumed, folder_of = self._catalog.consumed, tree.folder_of
        for asset in self._graph.by_path.values():
            file = asset.file
            if folder_of[file.path] not in folders:
                continue
            if roots and is_root(asset.path):
                asset.root = "roots"
            elif always and is_kept(asset.path):
                asset.root = "always"
            elif roots or file.path in consumed:
                continue
            elif is_never_alone(file):
                if file.path.lower().endswith(".mtl") and not self._catalog.broken:
                    self.problems.append(Problem(tree.disk_path(file.path), _UNUSED_MTL, WARNING))
                continue
            self.seeds.append(asset)
        for path in self._catalog.broken:
            if folder_of[path] in folders and (
                is_root(path) or is_kept(path) or not (roots or path in consumed)
            ):
                self.broken.add(path)
        self.problems += tree.orphan_sidecars
        for pattern in roots:
            if not any(map(compile_globs([pattern]), (*self._graph.by_path, *self._catalog.broken))):
                message = f"the root {pattern!r} matches no asset; correct it or remove it"
                self.problems.append(Problem(min(folders), message, MISCONFIGURED))
        if not (self.seeds or self.broken or tree.problems or roots):
            self.problems.append(
                Problem(min(folders), "it holds no assets; check that it is the right folder", WARNING)
            )

    def _select_file(self, given: Input) -> None:
        path = asset_path(given.file)
        if path in self._catalog.broken:
            self.broken.add(path)
        if path not in self._catalog.files:
            return
        names = [part.name for part in self._catalog.files[path].scan.parts]
        assets = [self._graph.by_path[f"{path}#{name}" if name else path] for name in names]
        if given.kind:
            candidates = [asset for asset in assets if asset.kind == given.kind]
            assets = [asset for asset in candidates if asset.part.name == given.part]
            if not given.part and len(candidates) == 1:
                assets = candidates
            if not assets:
                listed = ", ".join(repr(asset.part.name) for asset in candidates[:20])
                cure = f"choose with part=, one of {listed}" if candidates else "use the Builder of its kind"
                message = f"it does not hold exactly one such {given.kind}; {cure}"
                self.problems.append(Problem(self._catalog.on_disk(path), message, MISCONFIGURED))
        self.seeds += assets
