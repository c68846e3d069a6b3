from collections.abc import Collection, Iterator
from typing import Annotated, get_args

from rtk.commands import shared
from rtk.commands.base import Filter
from rtk.commands.options import Option, Setting
from rtk.core.choices import Measure
from rtk.errors import BadLineError, UsageError, counted


class Regions(Filter):
    """Say how firmly each object belongs to its class.

    An object's neighbourhood is all objects within --delta of it: by Euclidean distance on `values`, where two
    nominal values differ by 1, or by 1 − cosine on `weights` or `embedding`. A record adds an object, a known id
    replaces it, and {"op":"remove","id":…} removes it. The first run fixes the scale and the radius.

    Reads: `id`, `label`, and `weights`, `values` and their `columns`, or `embedding` and its `embedding_model`; `op`.

    Adds: to every live object, `neighbours` (itself included) and `isolated` (there is no other, so the rest is no
    evidence); `probability` and `region` for its own class; `lower_of` and `upper_of`, the classes whose
    approximations hold it.

    Streams: with --changes, once the scale and the radius are fixed. Otherwise it writes at the end.
    """

    examples = """
    rtk regions --delta 0.25 --costs 0,2,6,8,1,0 --summary examples/fruit.jsonl
    rtk regions --delta 0.25 --state fruit.rtk examples/fruit.jsonl >/dev/null
    echo '{"op":"remove","id":7}' | rtk regions --state fruit.rtk --changes
    rtk segment examples/train.jsonl | rtk weight --save idf.rtk | rtk regions --fields id,label,region
    """

    by: Annotated[Measure | None, Setting("The field to measure by. Default: the first of these that there is.")] = None
    delta: shared.Delta = None
    scale: shared.Scale = None
    bounds: Annotated[
        str | None, Setting("Scale by these bounds, one pair for all columns or one for each.", "LOW:HIGH,…")
    ] = None
    alpha: shared.Alpha = None
    beta: shared.Beta = None
    costs: shared.Costs = None
    changes: Annotated[
        bool, Option("Write each object whose memberships change, with `cause`, `before` and `after`.")
    ] = False
    summary: Annotated[bool, Option("Write a line a class: region sizes, `accuracy`, `quality` and `cost`.")] = False
    state: shared.State = None
    resume: shared.Resume = False
    output: shared.Output = None

    def run(self) -> Iterator[bytes]:
        from rtk.core.decision import Rule
        from rtk.regions.registry import Registry
        from rtk.runtime import objects, recipes
        from rtk.runtime.planner import TEXT_FIELDS, Planner

        if self.changes and self.summary:
            raise UsageError("give --changes or --summary, not both")
        if self.output and not self.changes:
            raise UsageError("--output needs --changes: without it, each run writes every object again")
        if self.bounds and self.scale == "none":
            raise UsageError("--bounds does not go with --scale none")
        storage = self.storage()
        with storage.opened(Registry, self.settings()) as model:
            if not model:
                first = self.source.first("values", "embedding", *TEXT_FIELDS)
                fresh = Registry.configured({"by": _usual_measure(first)} | self.settings())
                model = recipes.for_regions(fresh, Planner(first), lasting=bool(self.state))
            registry = model.stage
            if registry.by == "embedding" and (self.bounds or self.scale):
                raise UsageError("--bounds and --scale are for `values`, and not for `embedding`")
            registry.rule = Rule.of(self.alpha, self.beta, self.costs, registry.rule) or registry.rule
            try:
                yield from objects.update(self.source, storage, model, self.changes)
            except BadLineError:
                if not self.changes and not self.summary:
                    yield from objects.written(self.source, registry.objects())
                raise
        if registry.replaced:
            self.source.notify(f"{counted(registry.replaced, 'known id')} replaced")
        if self.summary:
            yield from self.source.encode_all(registry.listing())
        elif not self.changes:
            yield from objects.written(self.source, registry.objects())


def _usual_measure(first: Collection[str]) -> str:
    """By the fields of the first record. If it has only text or tokens, they are on their way to weights."""
    for name in get_args(Measure):
        if name in first:
            return str(name)
    return "weights" if first else "values"
