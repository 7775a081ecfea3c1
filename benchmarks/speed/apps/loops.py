"""Plain loops over a file, each after a warm-up."""

import sys
from pathlib import Path

import orjson

from benchmarks.speed.figures import Stopwatch


def parse_only(path):
    stopwatch, posts = Stopwatch(), 0
    with path.open("rb", buffering=2**20) as lines:
        for line in lines:
            orjson.loads(line)
            posts += 1
    stopwatch.report(posts)


def bert_base(path):
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from benchmarks.speed.apps.plain_torch import run_batched

    name = "google-bert/bert-base-uncased"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSequenceClassification.from_pretrained(name)

    def classify(texts):
        return model(**tokenizer(texts, padding=True, return_tensors="pt")).logits.softmax(-1)

    texts = [orjson.loads(line)["text"] for line in path.read_bytes().splitlines()[::5]]
    _time(lambda texts: run_batched(classify, texts, lambda text: len(tokenizer.tokenize(text)), size=8), texts)


def normalize(path):
    from adrwatch.models import Models

    _time(Models().normalize, path.read_text().splitlines())


def char_lstm(path):
    from benchmarks.speed.apps.plain_torch import char_lstms, run_batched

    ensemble = char_lstms()
    _time(lambda phrases: run_batched(ensemble, phrases, size=64), path.read_text().splitlines())


def _time(work, texts):
    work(["a warm-up"])
    stopwatch = Stopwatch()
    work(texts)
    stopwatch.report(len(texts))


LOOPS = {"orjson": parse_only, "bert-base": bert_base, "normalize": normalize, "char-lstm": char_lstm}
LOOPS[sys.argv[1]](Path(sys.argv[2]))
