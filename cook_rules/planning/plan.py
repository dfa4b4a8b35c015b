"""The plan: every wanted asset, in dependency order, with the key that names its cooked bytes.

A key is the SHA-256 of the asset's own input and its recipe. A material's or scene's also covers the
UUIDs and keys of its links: that is the cascade. A mesh's does not, so a texture edit re-optimises no
geometry. No key holds a path or UUID that its payload lacks, so a rename encodes nothing.
"""

from hashlib import sha256

from cook_rules.core.errors import FAILED, WARNING, Misconfigured, Problem, problem_from
from cook_rules.core.request import Request
from cook_rules.planning.assets import Asset, AssetGraph, dependency_order
from cook_rules.planning.catalog import Catalog
from cook_rules.planning.implied import imply_settings
from cook_rules.planning.selection import Selection

_PLATFORM_OF_FAMILY = {"bc": "pc", "as": "mobile", "et": "mobile"}


class Plan:
    def __init__(self, request: Request, catalog: Catalog) -> None:
        self.catalog = catalog
        self._kinds = request.options.filter
        graph = AssetGraph(catalog)
        imply_settings(graph)
        selection = Selection(request, graph)
        self.seeds = selection.seeds
        self.order, cycles = dependency_order(selection.seeds)
        self.problems = [*catalog.tree.problems, *selection.problems, *map(self._cycle_problem, cycles)]
        self._assign_keys()
        # With a filter, the other kinds are neither cooked nor allowed to fail the cook.
        self.assets = [a for a in self.order if a.kind in self._kinds] if self._kinds else self.order
        self._collect_problems(graph, selection.broken)
        if request.bare:
            self.assets = self.seeds

    def _cycle_problem(self, cycle: list[Asset]) -> Problem:
        chain = " -> ".join(asset.path for asset in cycle)
        message = f"dependency cycle: {chain}; remove one of these references"
        return Problem(self.catalog.on_disk(cycle[0].file.path), message, FAILED)

    def _assign_keys(self) -> None:
        recipe_for = self.catalog.settings.recipe
        failures = set()
        for asset in self.order:
            recipe = recipe_for(asset.chosen, asset.file.importer, asset.kind, asset.implied)
            if isinstance(recipe, Misconfigured):
                # One missing tool is one error, however many assets need it.
                if str(recipe) not in failures and (not self._kinds or asset.kind in self._kinds):
                    failures.add(str(recipe))
                    self.problems.append(problem_from(recipe, self.catalog.on_disk(asset.file.path)))
                continue
            asset.recipe = recipe
            assign_key(asset)
            if asset.kind == "texture" and (name := recipe.settings["format"]):
                self._check_format(asset, name, recipe.settings["platform"])

    def _check_format(self, asset: Asset, name: str, platform: str) -> None:
        if (suited := _PLATFORM_OF_FAMILY.get(name[:2], platform)) != platform:
            message = (
                f'few {platform} GPUs can sample {name}; set that format for platform = "{suited}" alone'
            )
            self.problems.append(Problem(self.catalog.on_disk(asset.file.path), message, WARNING))

    def _collect_problems(self, graph: AssetGraph, broken: set[str]) -> None:
        catalog, kinds = self.catalog, self._kinds
        if kinds:
            broken = {path for path in broken if set(kinds) & set(catalog.registry.for_path(path).kinds)}
        files = set(broken)
        users: dict[str, str] = {}
        if catalog.problems or graph.problems:
            for asset in self.assets:
                files.add(asset.file.path)
                for path in graph.needs_broken.get(asset, ()):
                    files.add(path)
                    users.setdefault(path, asset.file.path)
                self.problems += graph.problems.get(asset, ())
        for path in sorted(files & catalog.problems.keys()):
            note = f" (it is used by {users[path]})" if path in users else ""
            self.problems += [p._replace(message=p.message + note) for p in catalog.problems[path]]
        self.problems = list(dict.fromkeys(self.problems))
        if not any(problem.exit_code for problem in self.problems):
            # A filter can hide the failure of something that a wanted asset needs.
            for asset in self.assets:
                if not asset.key:
                    message = (
                        f"{asset.path} needs an asset that cannot be cooked; cook without filter to see why"
                    )
                    self.problems.append(Problem(catalog.on_disk(asset.file.path), message, FAILED))


def assign_key(asset: Asset) -> None:
    """Its links must have their keys. Leaves the key empty if the asset or a link cannot be cooked."""
    assert asset.recipe
    text = asset.part.digest + asset.recipe.digest
    if asset.part.references:
        if not asset.is_linked:
            return
        if asset.kind != "mesh":
            pieces = [text]
            for link in asset.links:
                if not link.key:
                    return
                pieces += (link.uuid, link.key)
                if link.kind == "mesh":  # a scene holds the materials of its meshes
                    for material in link.links:
                        pieces += (material.uuid, material.key)
            text = " ".join(pieces)
    asset.key = sha256(text.encode()).hexdigest()
