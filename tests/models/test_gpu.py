"""`--device cuda`, with the CPU standing in for the GPU."""

import json
from pathlib import Path

import numpy as np
import onnxruntime
import pytest

from adrwatch.models import Models, runtime
from adrwatch.models.bundle import DEFAULT
from adrwatch.schemas.errors import UserError

onnx = pytest.importorskip("onnx")
POSTS = Path(__file__).parents[2] / "examples/posts.jsonl"


def test_the_gpus_graphs_give_the_same_verdicts_and_terms(models, monkeypatch):
    monkeypatch.setattr(runtime, "GPU_PROVIDER", "CPUExecutionProvider")
    on_gpu = Models(device="cuda")
    texts = [json.loads(line).get("text", "") for line in POSTS.read_bytes().splitlines()]
    for ours, theirs in zip(models.classify(texts), on_gpu.classify(texts), strict=True):
        assert (theirs.adr.label, theirs.medication.label) == (ours.adr.label, ours.medication.label)
        assert (theirs.intake.label, theirs.drugs, theirs.reactions) == (ours.intake.label, ours.drugs, ours.reactions)
        assert np.allclose(
            [theirs.adr.score, theirs.medication.score], [ours.adr.score, ours.medication.score], 0, 0.01
        )
    phrases = ["can't sleep", "head is pounding", "gained so much weight"]
    assert [term.code for term in on_gpu.normalize(phrases)] == [term.code for term in models.normalize(phrases)]


def test_no_int8_product_is_left_for_the_cpu():
    from adrwatch.models.float_products import with_float_products

    def operators(graph):
        return {node.op_type for node in onnx.load_from_string(graph).graph.node}

    graph = (DEFAULT / "posts.onnx").read_bytes()
    assert operators(graph) - operators(with_float_products(graph)) == {"MatMulIntegerToFloat"}


@pytest.mark.skipif(runtime.GPU_PROVIDER in onnxruntime.get_available_providers(), reason="this is a GPU build")
def test_without_a_gpu_the_command_says_so_in_one_line(adrwatch):
    done = adrwatch("scan", POSTS, "--device", "cuda", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    assert "gpu extra" in line


def test_an_unknown_device_is_refused():
    with pytest.raises(UserError, match="cpu or cuda"):
        Models(device="gpu")
