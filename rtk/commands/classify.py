from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from rtk.commands import shared
from rtk.commands.base import Trainer
from rtk.commands.options import Option, Setting
from rtk.core.choices import Ranking
from rtk.errors import UsageError
from rtk.runtime.registry import CLASSIFIERS


class Classify(Trainer):
    """Learn classes from labelled records, or predict them.

    Given text or tokens, it runs the earlier stages itself and keeps them in its model. --save and --state
    learn, and pass the records on unchanged. A state keeps its training records, so later runs need only the
    new ones; a known id replaces its record, and {"op":"remove","id":…} removes it. --load and --folds predict.

    Reads: `weights`, or else `values` and their `columns`, `tokens`, or `text` and `title`; to learn, also `label`;
    with --state, `id` and `op`.

    Adds: `predicted`, or null if no term or n-gram is known; `confidence`, a calibrated probability; with --alpha,
    --beta or --costs, `region` (positive to accept, boundary to defer, negative to reject) and the `costs` behind
    it; as asked, `runners_up`, `explanation` and `fold`; with --folds, `is_copy` if any record repeats another; for
    neighborhood, the count of `neighbours`.

    Streams: with --load.
    """

    examples = """
    rtk classify --save model.rtk examples/train.jsonl >/dev/null
    rtk classify --load model.rtk --explain --runners-up 1 examples/test.jsonl
    rtk classify --load model.rtk --alpha 0.9 --beta 0.3 examples/test.jsonl | rtk evaluate --table
    rtk classify --folds 5 --method soft-set --select nmifs --features 200 examples/train.jsonl | rtk evaluate
    """

    method: Annotated[
        str | None,
        Setting("Default: linear for text, knn for `values`, soft-set with --paper.", choices=(*CLASSIFIERS,)),
    ] = None
    paper: shared.Paper = False
    select: Annotated[Ranking | None, Option("Select features first. Default: none, or chi2-star with --features.")] = (
        None
    )
    features: Annotated[int | None, Option("Terms to select. Default: 2800.", least=1)] = None
    neighbours: Annotated[int | None, Setting("For knn. Default: 35 for text, 5 for `values`.", least=1)] = None
    delta: shared.Delta = None
    scale: shared.Scale = None
    folds: Annotated[
        int | None, Option("Cross-validate: predict each record by a model of the other folds.", least=2)
    ] = None
    runners_up: Annotated[int, Option("Add this many next-best classes.")] = 0
    explain: Annotated[bool, Option("Add the terms that did most for the prediction.")] = False
    alpha: shared.Alpha = None
    beta: shared.Beta = None
    costs: shared.Costs = None
    shard: shared.Shard = False

    def run(self) -> Iterator[bytes]:
        from rtk.classifiers.base import Classifier
        from rtk.core.decision import Rule
        from rtk.runtime import recipes, training
        from rtk.runtime.planner import TEXT_FIELDS, Plan, Planner
        from rtk.runtime.steps import flow

        storage = self.storage()
        if bool(storage.path) == bool(self.folds):
            raise UsageError("give one of --save or --state to learn, --load to predict, or --folds to cross-validate")
        selection = {name: value for name, value in (("method", self.select), ("top", self.features)) if value}
        with storage.opened(Classifier, self.settings()) as saved:
            if saved and selection and not any(selection.items() <= vars(step.stage).items() for step in saved.earlier):
                raise UsageError(f"--select or --features conflicts with the model {saved.path}")
            planner = Planner(self.source.first("values", *TEXT_FIELDS))
            model = saved or recipes.for_classifier(self.settings(), selection, planner)
            classifier = model.stage
            if self.shard and classifier.unmergeable:
                raise UsageError(f"--shard does not go with --method {classifier.method}, whose models do not merge")
            classifier.rule = Rule.of(self.alpha, self.beta, self.costs, classifier.rule) or classifier.rule
            classifier.runners_up, classifier.explain = self.runners_up, self.explain
            classifier.columns = model.columns
            plan = Plan(model.steps, [], bool(saved)) if classifier.numeric else planner.plan(model)
            if self.load:
                readers = replace(plan, lasting=True).readers(len(classifier.vocabulary), model.columns or None)
                yield from flow(
                    self.source, readers, plan.steps, lambda batch: self.source.encode(training.answered(batch))
                )
            elif self.folds:
                yield from training.cross_validate(self.source, model, plan, self.folds)
            else:
                yield from training.train(self.source, storage, model, self.shard)
