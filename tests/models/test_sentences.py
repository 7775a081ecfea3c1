"""Invented posts of the kinds that mislead a table of drugs and reactions, each with what must be found in it."""

import json
from pathlib import Path

import pytest

from adrwatch.streams import scan_posts

SENTENCES = [json.loads(line) for line in Path(__file__).with_name("sentences.jsonl").read_text("utf-8").splitlines()]

# The default bundle gets these wrong; docs/models.md lists their kinds among its known failures.
WRONG = ("I took the whole",)
CASES = [
    pytest.param(one, id=one["text"][:40], marks=pytest.mark.xfail(one["text"].startswith(WRONG), reason="known"))
    for one in SENTENCES
]


@pytest.mark.parametrize("wanted", CASES)
def test_a_sentence_gives_what_it_says(models, wanted):
    post = {"id": "1"} | {field: wanted[field] for field in ("text", "title", "drug") if field in wanted}
    [record] = scan_posts([post], keep_all=True, models=models)
    assert bool(record.adr and record.adr.label) == wanted["report"]
    pairs = {(one.drug, one.meddra and one.meddra.name) for one in record.reactions}
    assert pairs >= set(map(tuple, wanted.get("pairs", ())))
    assert {drug.name for drug in record.drugs} >= set(wanted.get("drugs", ()))
    assert set(record.serious) >= set(wanted.get("serious", ()))
    assert set(record.situations) >= set(wanted.get("situations", ()))
    assert record.patient == wanted.get("patient", record.patient)
