import json
import subprocess
import sys

from tests.conftest import COMMAND, ROOT

FLOORS = {"adr_f1": 0.57, "adr_gate_recall": 0.99, "intake_f1": 0.72, "span_f1": 0.58, "norm_accuracy": 0.92}


def test_the_default_bundle_keeps_its_accuracy_on_the_dev_sets(shared, monkeypatch):
    monkeypatch.setenv("ADRWATCH", COMMAND)
    scored = subprocess.run([sys.executable, shared / "tools" / "score.py"], capture_output=True, check=True)
    figures = json.loads(scored.stdout)
    assert {name: figures[name] for name, floor in FLOORS.items() if figures[name] < floor} == {}
    assert figures["gate_pass_rate"] <= 0.01


def test_the_default_bundle_is_right_on_most_sentences_of_every_kind():
    counted = subprocess.run([sys.executable, ROOT / "benchmarks" / "behaviour.py"], capture_output=True, check=True)
    shares = {kind: int(right) / int(total) for kind, right, _, total in map(bytes.split, counted.stdout.splitlines())}
    assert len(shares) == 12
    assert {kind: share for kind, share in shares.items() if share < 0.85} == {}
