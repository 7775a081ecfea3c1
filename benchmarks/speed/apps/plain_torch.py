"""The default bundle's networks as a user would run them: fp32, eager, whole, in batches of similar length.

A bundle holds only int8 graphs, so these have the same layers and widths and not the same weights. Their answers are
thrown away, and scan's stand in, so that the normalizer gets the same phrases. Decoding the answers costs nothing.
"""

from fnmatch import fnmatch
from itertools import pairwise
from pathlib import Path

import msgspec
import onnx
import torch

from adrwatch.models.bundle import DEFAULT, Bundle
from adrwatch.models.members import linear
from adrwatch.models.training.networks.backbone import Backbone
from adrwatch.models.training.networks.char_lstm import HierarchicalCharLstm
from adrwatch.schemas import Record

LSTMS, TERMS = 3, 477  # as in the default bundle


def run_batched(network, texts, length=len, size=16):
    ordered = sorted(texts, key=length)
    with torch.inference_mode():
        for start in range(0, len(ordered), size):
            network(ordered[start : start + size])


def char_lstms():
    networks = [HierarchicalCharLstm(TERMS).eval() for _ in range(LSTMS)]
    return lambda phrases: torch.stack([network(phrases).softmax(-1) for network in networks]).mean(0)


def encoder_like(pretrained, bundle, name):
    """The pretrained encoder, cut to the layers and widths of the bundle's graphs."""
    network, heads, units = Backbone(pretrained).eval(), [], []
    for file in sorted((file for file in bundle.sha256 if fnmatch(file, f"{name}*.onnx")), key=lambda f: (len(f), f)):
        graph = onnx.load_from_string(bundle.read(file)).graph
        shapes = {constant.name: constant.dims for constant in graph.initializer}
        heads += [node.attribute[0].i for node in graph.node if node.op_type == "MultiHeadAttention"]
        units += [shapes[node.input[1]][1] for node, then in pairwise(graph.node) if then.op_type == "FastGelu"]
    layers = network.bert.encoder.layer
    del layers[len(heads) :]
    for layer, count, width in zip(layers, heads, units, strict=True):
        attention = layer.attention.self
        projections = [attention.query, attention.key, attention.value]
        _narrow(projections, layer.attention.output.dense, count * attention.attention_head_size)
        _narrow([layer.intermediate.dense], layer.output.dense, width)
    return network


def _narrow(inputs, output, width):
    output.weight.data = output.weight.data[:, :width].contiguous()
    for layer in inputs:
        layer.weight.data, layer.bias.data = layer.weight.data[:width], layer.bias.data[:width]


class PlainTorch:
    def __init__(self, scanned):
        bundle = Bundle(DEFAULT)
        posts, phrases = bundle.manifest.pretrained.split(", ")
        self._posts, self._phrases = encoder_like(posts, bundle, "posts"), encoder_like(phrases, bundle, "phrases")
        self._linear, self._lstms = linear.load(bundle, "linear", 1), char_lstms()
        records = msgspec.json.Decoder(Record).decode_lines(Path(scanned).read_bytes())
        self._answers = {record.key: record for record in records}

    def __call__(self, candidates):
        texts = [candidate.text for candidate in candidates]
        run_batched(self._posts.read, texts, lambda text: len(self._posts.tokenizer.encode(text)))
        self._linear.predict(texts)
        records = [self._answers.get(candidate.key, candidate) for candidate in candidates]
        for network in (self._phrases.read, self._lstms):
            run_batched(network, {reaction.text for record in records for reaction in record.reactions})
        return records
