from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from rtk.commands import shared
from rtk.commands.base import Trainer
from rtk.commands.options import File, Option, Setting, path_of
from rtk.core.choices import Ranking
from rtk.errors import UsageError
from rtk.runtime.registry import CLASSIFIERS


class Classify(Trainer):
    """Learn classes from labelled records, or predict them.

    Given text or tokens, it runs the earlier stages itself and keeps them in its model. --save and --state
    learn, and pass the records on unchanged. A state keeps its training records, so later runs need only the
    new ones; a known id replaces its record, and {"op":"remove","id":…} removes it. --load and --folds predict.

    Reads: `weights`, or else `values` and their `columns`, `tokens`, or `text` and `title`; to learn, also `label`,
    which may be a list; with --state, `id` and `op`. Beside text it blends in an `embedding`, if the training records
    have one and it helps.

    Adds: `predicted`, or null if no term or n-gram is known; `confidence`, a calibrated probability; with --alpha,
    --beta or --costs, `region` (positive to accept, boundary to defer, negative to reject) and the `costs` behind
    it; as asked, `runners_up`, `explanation` and `fold`; with --folds, `is_copy` if any record repeats another; for
    neighborhood, the count of `neighbours`. If the labels were lists, `predicted` is a list, and `confidence`,
    `region` and `explanation` are objects by label. A label that `region` lacks is negative.

    Streams: with --load.
    """

    examples = """
    rtk classify --save model.rtk examples/train.jsonl >/dev/null
    rtk classify --load model.rtk --explain --runners-up 1 examples/test.jsonl
    rtk classify --load model.rtk --alpha 0.9 --beta 0.3 examples/test.jsonl | rtk evaluate --table
    rtk classify --save few.rtk --unlabelled examples/train.jsonl examples/keywords.jsonl >/dev/null
    rtk classify --folds 5 --method soft-set --select nmifs --features 200 examples/train.jsonl | rtk evaluate
    """

    method: Annotated[
        str | None,
        Setting("Default: linear for text, knn for `values`, soft-set with --paper.", choices=(*CLASSIFIERS,)),
    ] = None
    paper: shared.Paper = False
    select: Annotated[
        Literal[Ranking, "reduct"] | None,
        Option("Select terms first, or columns by a reduct. Default: none, or chi2-star with --features."),
    ] = None
    features: Annotated[int | None, Option("Terms to select. Default: 2800.", least=1)] = None
    neighbours: Annotated[int | None, Setting("For knn. Default: 35 for text, 5 for `values`.", least=1)] = None
    delta: shared.Delta = None
    scale: shared.Scale = None
    folds: Annotated[
        int | None, Option("Cross-validate: predict each record by a model of the other folds.", least=2)
    ] = None
    seed: Annotated[int | None, Option("With --folds: another seed deals other folds. Default: 1.", most=2**32 - 1)] = (
        None
    )
    unlabelled: Annotated[
        File, Option("Learn from these records too, as far as that helps. Labels in it are ignored.")
    ] = None
    runners_up: Annotated[int, Option("Add this many next-best classes.")] = 0
    explain: Annotated[bool, Option("Add the terms that did most for the prediction, or the rule that fired.")] = False
    alpha: shared.Alpha = None
    beta: shared.Beta = None
    costs: shared.Costs = None
    shard: shared.Shard = False

    def run(self) -> Iterator[bytes]:
        from rtk.classifiers.base import Classifier
        from rtk.core.decision import Rule
        from rtk.runtime import recipes, training
        from rtk.runtime.planner import TEXT_FIELDS, Plan, Planner

        storage = self.storage()
        if bool(storage.path) == bool(self.folds):
            raise UsageError("give one of --save or --state to learn, --load to predict, or --folds to cross-validate")
        self._refuse_idle_options()
        selection = {name: value for name, value in (("method", self.select), ("top", self.features)) if value}
        with storage.opened(Classifier, self.settings()) as saved:
            if saved and selection and not any(_has_settings(step.stage, selection) for step in saved.earlier):
                raise UsageError(f"--select or --features conflicts with the model {saved.path}")
            planner = Planner(self.source.first("values", *TEXT_FIELDS))
            model = saved or recipes.for_classifier(self.settings(), selection, planner)
            classifier = model.stage
            if self.shard and classifier.unmergeable:
                raise UsageError(f"--shard does not go with --method {classifier.method}, whose models do not merge")
            classifier.rule = Rule.of(self.alpha, self.beta, self.costs, classifier.rule) or classifier.rule
            classifier.runners_up, classifier.explain = self.runners_up, self.explain
            plan = Plan(model.steps, [], bool(saved)) if classifier.numeric else planner.plan(model)
            unlabelled = path_of(self.unlabelled)
            if unlabelled and (classifier.numeric or not classifier.takes_unlabelled):
                raise UsageError("--unlabelled needs text and --method linear, which can learn from guessed labels")
            if self.load:
                yield from training.predict(self.source, model, plan)
            elif self.folds:
                seed = 1 if self.seed is None else self.seed
                yield from training.cross_validate(self.source, model, plan, self.folds, seed, unlabelled)
            else:
                yield from training.train(self.source, storage, model, self.shard, unlabelled)

    def _refuse_idle_options(self) -> None:
        if self.seed is not None and not self.folds:
            raise UsageError("--seed needs --folds; nothing else is left to chance")
        if self.unlabelled and self.load:
            raise UsageError("--unlabelled is for learning, so it does not go with --load")
        if str(self.unlabelled) == "-" and "-" in map(str, self.source.paths):
            raise UsageError("the labelled and the unlabelled records cannot both come from standard input")


def _has_settings(stage: object, settings: Mapping[str, object]) -> bool:
    return all(getattr(stage, name, None) == value for name, value in settings.items())
