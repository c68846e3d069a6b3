"""The stages that lead from raw text to a new detector or classifier. The planner drops those already done."""

from itertools import dropwhile
from typing import TYPE_CHECKING, Any

from rtk.core.documents import EmbeddingKind
from rtk.core.stage import Stage
from rtk.errors import DataError, UsageError
from rtk.io.records import Record
from rtk.runtime import stamps
from rtk.runtime.model import Model
from rtk.runtime.planner import Plan, Planner
from rtk.runtime.registry import stage_class
from rtk.runtime.steps import Step

if TYPE_CHECKING:
    from rtk.classifiers.base import Classifier
    from rtk.events.base import Detection
    from rtk.regions.registry import Registry


def _step(kind: str, whole: bool = False, **settings: object) -> Step[Stage]:
    return Step.learning(stage_class(kind, Stage).configured(settings), whole)


def for_detector(detector: "Detection", planner: Planner, background: Model[Stage] | None) -> "Model[Detection]":
    paper = detector.paper
    recipe = [_step("segment", pos=["n"] if paper else [])]
    only_segmented = list(map(stamps.command_of, planner.marks)) == ["segment"]
    if paper and (only_segmented or not planner.holds):  # The user's own choice of tokens is left alone.
        recipe.append(_step("dictionary"))
    if background:
        recipe.append(_background_step(background, planner, planner.lacking(recipe)))
    else:
        recipe.append(_step("published-tolerance" if paper else "tolerance"))
    recipe.append(_step("weight", paper=paper))
    return Model(Step.learning(detector), planner.lacking(recipe), planner.marks)


def for_retrospect(detector: "Detection", planner: Planner, background: Model[Stage] | None) -> Plan:
    """What was learnt on the fly depends on the order of the input, so the tokens are weighed afresh."""
    earlier = planner.lacking([_step("segment")])
    if background:
        earlier.append(_background_step(background, planner, earlier))
    on_the_fly = "tokens" in planner.holds and any(mark.endswith(stamps.ON_THE_FLY) for mark in planner.marks)
    weight = _step("weight", whole=True)
    if on_the_fly or not planner.is_done(weight.stage):
        earlier.append(weight)
    steps = [*earlier, Step(detector, "apply")]
    added_on_the_fly = any(mark.startswith("tolerance") and mark.endswith(stamps.ON_THE_FLY) for mark in planner.marks)
    ignored = {"upper"} if on_the_fly and added_on_the_fly else set()
    return Plan(steps, stamps.surviving(planner.marks, type(steps[0].stage)), ignored=frozenset(ignored))


def _background_step(background: Model[Stage], planner: Planner, before: list[Step[Stage]]) -> Step[Stage]:
    if planner.is_done(background.stage):
        raise UsageError("--background needs text or tokens; in a pipeline, use `rtk tolerance --load`")
    found = planner.marks + [step.mark for step in before]
    if found and background.stamp and (cause := stamps.difference(found, background.stamp)):
        raise DataError(f"the input is prepared otherwise than the background's training data: {cause}")
    return background.own


def for_classifier(settings: dict[str, Any], selection: dict[str, Any], planner: Planner) -> "Model[Classifier]":
    from rtk.classifiers.base import Classifier

    paper = "paper" in settings
    numeric = "values" in planner.first and "weights" not in planner.holds
    method = settings.get("method") or _default_method(paper, numeric and not _has_list(planner.first, "label"))
    kind = stage_class(method, Classifier)
    settings = settings | {"method": method, "numeric": numeric}
    if selection.get("method") == "reduct":
        return _after_reduct(kind, settings, selection)
    if selection and (numeric or planner.holds == {"weights"}):
        raise UsageError("--select and --features need text or tokens; for `values` there is --select reduct")
    if numeric:
        return Model(Step(kind.configured(settings), "fit"))

    if "embedding" in kind.settings and _has_list(planner.first, "embedding"):
        settings["embedding"] = EmbeddingKind()
    earlier = planner.lacking([_step("segment")])
    weight = _step("weight", whole=True, paper=paper)
    if selection:
        earlier += [_step("select-features", whole=True, **selection), weight]
    else:
        earlier += [step.unlearnt() for step in _run_on_the_fly(planner)]
        if not planner.is_done(weight.stage):
            earlier.append(weight)
    commands = [*map(stamps.command_of, planner.marks), *(step.stage.command for step in earlier)]
    if "characters" in kind.settings and commands and "select-features" not in commands:
        has_text = "segment" in commands and planner.first.keys() & {"title", "text"}
        settings["characters"] = "text" if has_text else "terms"
    return Model(Step(kind.configured(settings), "fit"), earlier, planner.marks)


def _after_reduct(kind: "type[Classifier]", settings: dict[str, Any], selection: dict[str, Any]) -> "Model[Classifier]":
    """--delta and --scale are for the reduct, and also for a classifier that has them."""
    if not settings["numeric"] or "top" in selection:
        raise UsageError("--select reduct needs `values`, and finds the number of columns itself")
    shared = {name: settings[name] for name in ("delta", "scale") if name in settings}
    own = {name: value for name, value in settings.items() if name in kind.settings or name not in shared}
    return Model(Step(kind.configured(own), "fit"), [_step("reduct", whole=True, **shared)])


def for_regions(registry: "Registry", planner: Planner, lasting: bool) -> "Model[Registry]":
    earlier = _run_on_the_fly(planner) if lasting and registry.by == "weights" else []
    streams = all(step.mode == "stream" for step in earlier)
    return Model(Step.learning(registry), earlier if streams else [], planner.marks)


def _run_on_the_fly(planner: Planner) -> list[Step[Stage]]:
    """The stages that learnt from this input as it went by. In a later run they would learn something else, so a
    model has to run them itself.

    A mark is only a digest, so this takes the usual settings. With others it gives nothing, and the plan refuses.
    """
    usual = [_step("tolerance"), _step("published-tolerance"), _step("weight"), _step("weight", paper=True)]
    by_mark = {step.mark: step for step in usual}
    marks = list(dropwhile(lambda mark: not mark.endswith(stamps.ON_THE_FLY), planner.marks))
    if "tokens" not in planner.holds or not all(mark in by_mark for mark in marks):
        return []
    return [by_mark[mark] for mark in marks]


def _has_list(record: Record, name: str) -> bool:
    return bytes(record.get(name, b"")).startswith(b"[")


def _default_method(paper: bool, numeric: bool) -> str:
    if paper:
        return "soft-set"
    return "knn" if numeric else "linear"
