"""The options that several commands have."""

from typing import Annotated

from rtk.commands.options import File, Names, Option, Setting, Stretch
from rtk.core.choices import ScaleName

MODEL = "an rtk model file"
LOG = "a log of records"

Fields = Annotated[Names, Option("Write only these fields.", "A,B", commas=True)]
Rejects = Annotated[File, Option("Copy bad lines here and go on, instead of stopping.", writes="bad lines")]
Jobs = Annotated[int | None, Option("Processes to use. Default: one a core, at most 8.", least=1)]

Save = Annotated[File, Option("Learn from this input and write the model.", writes=MODEL)]
Load = Annotated[File, Option("Apply this model and learn nothing.")]
State = Annotated[File, Option("Resume this model if it exists, keep learning, and save it.", writes=MODEL)]
Resume = Annotated[bool, Option("With --state: skip the records that the state has seen.")]
Output = Annotated[
    File, Option("With --state: append the records to this log, each exactly once, even after a crash.", writes=LOG)
]
Shard = Annotated[bool, Option("With --save: the model is a part for `rtk merge`, so one class is enough.")]

Paper = Annotated[bool, Setting("Use the method exactly as published.")]
Window = Annotated[
    Stretch, Setting("Hold back a window of records (500) or of time (1h), and learn from it before writing it.")
]

Alpha = Annotated[float | None, Option("Accept above this probability. Default: 0.75.", most=1)]
Beta = Annotated[float | None, Option("Reject below this probability. Default: 0.25.", most=1)]
Costs = Annotated[
    str | None,
    Option("The losses of accepting, deferring and rejecting a member, and then a non-member.", "PP,BP,NP,PN,BN,NN"),
]
Delta = Annotated[float | None, Setting("The radius of a neighbourhood. Default: chosen from the data.")]
Scale = Annotated[ScaleName | None, Setting("How to scale the columns of `values`. Default: minmax.")]
