"""`rtk embed` with a real model. `make test-embed` runs this file, and `make test` does not."""

import json
import os
import pty
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel

from rtk import api
from rtk.commands.embed import Embed
from tests.support import ENV, EXAMPLES, ROOT, column, exchange, failure, jsonl, run, sample, shell, start

MODEL = "google-bert/bert-base-chinese"
EMBED = f"rtk embed --model {MODEL}"
ODD = [
    {"text": ""},
    {"text": "好"},
    {"text": "差"},
    {"title": "长", "text": "很长的文章。" * 400},
    {"text": "photo.png"},
]
RECORDS = [*sample("train"), *ODD]


@pytest.fixture(scope="module")
def embedded():
    return run(EMBED, RECORDS)


def small_model(folder, seed=0):
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=21128, hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    BertModel(config, add_pooling_layer=False).half().save_pretrained(folder)
    AutoTokenizer.from_pretrained(MODEL).save_pretrained(folder)
    return folder


def test_it_is_the_mean_of_the_last_layer_at_unit_length(embedded):
    tokenizer, bert = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL)
    for record, found in zip(RECORDS[-8:], embedded[-8:]):
        tokens = tokenizer(f"{record.get('title', '')} {record['text']}", truncation=True, return_tensors="pt")
        mean = bert(**tokens).last_hidden_state[0].mean(0).detach().numpy()
        vector = pytest.approx(mean / np.linalg.norm(mean), abs=2e-6)
        assert found == record | {"embedding_model": MODEL, "embedding": vector}
        assert found["embedding"] == [round(number, 6) for number in found["embedding"]]


def test_it_streams_and_gives_the_same_digits_one_at_a_time(embedded):
    with start(f"{EMBED} --reply") as process:
        assert exchange(process, {"id": 1})["rtk_bad_line"] == 1
        assert [exchange(process, record) for record in RECORDS] == embedded


def test_markup_makes_no_difference():
    plain, marked_up = api.embed([{"text": "央行降息"}, {"text": "<p><b>央行</b>降息</p>"}], model=MODEL)
    assert plain["embedding"] == marked_up["embedding"]


def test_a_folder_is_named_by_its_content():
    shutil.copytree(small_model("ours"), "moved")
    Path("moved/README.md").write_text("A copy.")
    folders = ["ours", Path("moved").resolve(), small_model("other", seed=1)]
    ours, moved, other = (next(api.embed(RECORDS, model=folder)) for folder in folders)
    assert ours == moved and ours["embedding_model"] != other["embedding_model"]
    assert np.linalg.norm(ours["embedding"]) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("modules.json", [{"idx": 0, "name": "0", "path": "", "type": "own.Model"}]),
        ("config.json", {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}),
    ],
)
def test_a_models_own_code_is_not_run(name, content):
    Path(small_model("model"), name).write_text(json.dumps(content))
    Path("model/own.py").write_text("open('ran', 'w').close()")
    with pytest.raises(api.DataError, match="code of its own"):
        next(api.embed(RECORDS, model="model"))
    assert not Path("ran").exists()


def test_missing_weights_are_not_made_up():
    settings = Path(small_model("model"), "config.json")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"num_hidden_layers": 2}))
    with pytest.raises(api.DataError, match="weights are missing"):
        next(api.embed(RECORDS, model="model"))


def test_what_is_no_model_gives_one_line():
    assert "no folder has that name" in failure(f"HF_HUB_OFFLINE=1 {EMBED}-absent", RECORDS)
    Path("empty").mkdir()
    with pytest.raises(api.DataError, match="empty: cannot load this model"):
        next(api.embed(RECORDS, model="empty"))


def test_progress_shows_on_a_terminal_even_in_a_pipe():
    screen, terminal = pty.openpty()
    command = f"stty cols 80 rows 24 <&2; {EMBED} >/dev/null"
    subprocess.run(["bash", "-c", command], input=jsonl(RECORDS * 3), stderr=terminal, env=ENV, check=True)
    os.write(terminal, b".")
    assert b"rtk embed:" in os.read(screen, 4096)


def test_like_texts_are_near_each_other(embedded):
    vectors, labels = np.array(column(embedded[:48], "embedding")), np.array(column(RECORDS[:48], "label"))
    nearest = (vectors @ vectors.T - np.eye(48)).argmax(1)
    assert np.mean(labels[nearest] == labels) > 0.7


def test_what_the_manual_shows_runs():
    Path("examples").symlink_to(EXAMPLES)
    pages = [page.read_text() for page in [ROOT / "README.md", *ROOT.glob("man/*.md")]]
    blocks = [block for page in pages for block in re.findall(r"(?ms)^```sh\n(.*?)^```", page) if "rtk embed" in block]
    for block in [Embed.examples, *blocks]:
        done = shell(block)
        assert done.returncode == 0, done.stderr.decode()
