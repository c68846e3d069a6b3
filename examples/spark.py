"""Learns on the partitions of an RDD, merges the models, predicts by partition, and compares with one machine.

    python spark.py TRAIN.jsonl TEST.jsonl

It runs in local mode. On a cluster, install rtk on every worker and put the folder of models on shared storage.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from pyspark import SparkConf, SparkContext

# With --shard, one class in a partition is enough.
STAGES = [["select-features", "--top", "2800", "--shard"], ["weight"], ["classify", "--method", "soft-set", "--shard"]]


def piped(records, *arguments):
    return records.pipe(shlex.join(map(str, arguments)), env={"PATH": os.environ["PATH"]}, checkCode=True)


def on_spark(spark, train_path, test_path, folder):
    train, test = (spark.textFile(path, 3) for path in (train_path, test_path))
    train, test = piped(train, "rtk", "segment").cache(), piped(test, "rtk", "segment")
    for stage in STAGES:
        model = folder / f"{stage[0]}.rtk"

        def learn(number, lines, stage=stage, model=model):
            shard = f"{model}.{number}"
            data = "\n".join(lines).encode()
            if not data.strip():
                return []
            subprocess.run(["rtk", *stage, "--save", shard], input=data, stdout=subprocess.DEVNULL, check=True)
            return [shard]

        subprocess.run(["rtk", "merge", *train.mapPartitionsWithIndex(learn).collect(), "--save", model], check=True)
        train, test = (piped(records, "rtk", stage[0], "--load", model) for records in (train, test))
    return test.collect()


def on_one_machine(train_path, test_path, folder):
    def rtk(*arguments, data=None):
        return subprocess.run(["rtk", *arguments], input=data, stdout=subprocess.PIPE, check=True).stdout

    train, test = rtk("segment", train_path), rtk("segment", test_path)
    for stage in STAGES:
        train = rtk(*stage, "--save", folder / "whole.rtk", data=train)
        test = rtk(stage[0], "--load", folder / "whole.rtk", data=test)
    return test.decode().removesuffix("\n").split("\n")


if __name__ == "__main__":
    quiet = SparkConf().set("spark.ui.enabled", "false").set("spark.ui.showConsoleProgress", "false")
    with tempfile.TemporaryDirectory() as scratch, SparkContext("local[2]", "rtk", conf=quiet) as context:
        context.setLogLevel("ERROR")
        predictions = on_spark(context, *sys.argv[1:], Path(scratch))
        if predictions != on_one_machine(*sys.argv[1:], Path(scratch)):
            sys.exit("Spark and one machine differ")
    print(f"{len(predictions)} predictions, the same on Spark as on one machine")
