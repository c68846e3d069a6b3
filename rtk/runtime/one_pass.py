"""The one pass over a feed that `detect` and `track` make."""

from collections.abc import Callable, Iterator

from rtk.core.documents import Documents
from rtk.core.stage import Stage
from rtk.errors import DataError
from rtk.io.records import Record
from rtk.runtime.model import Model
from rtk.runtime.planner import Planner
from rtk.runtime.source import Source
from rtk.runtime.steps import flow, passed_on
from rtk.runtime.storage import Storage


def one_pass(
    source: Source,
    storage: Storage,
    model: Model[Stage],
    planner: Planner,
    write: Callable[[Documents], bytes],
    on_merge: Callable[[Record], bytes] = passed_on,
) -> Iterator[bytes]:
    plan = planner.plan(model)
    if storage.state and any(step.mode != "apply" and step not in plan.steps for step in model.earlier):
        raise DataError(f"{storage.state}: the state runs the earlier stages itself: give it input as before")
    with storage.keeping(source, model) as source:
        yield from flow(source, plan.readers(), plan.steps, write, on_merge)
