"""The post encoder as the stages that the `encoder` member serves, one for each exit."""

from functools import partial, reduce

import numpy as np
import torch
from onnx import TensorProto

from adrwatch.models.members.encoder import SETTLED, TOKENS
from adrwatch.models.tasks import NO, POST_TASKS
from adrwatch.models.training.export.graph import RUNTIME, Graph, Value
from adrwatch.models.training.export.spreads import measure_spreads
from adrwatch.models.training.export.transformer import IDS, Transformer
from adrwatch.models.training.networks.post_encoder import Exit, PostEncoder

# A post leaves early when it is this sure to report no reaction, and of its likeliest class in the other tasks.
# The second exit is nearly as good as the last, so it asks for less than the first.
SURE = [{"adr": 0.95, "intake": 0.85, "mention": 0.95}, {"adr": 0.9, "intake": 0.6, "mention": 0.9}]


def export_post_encoder(network: PostEncoder) -> list[bytes]:
    stages, done, spreads = list[bytes](), 0, measure_spreads(network.bert, network.tokenizer)
    for way_out in network.exits:
        graph = Graph()
        encoder = Transformer(graph, network.bert, spreads)
        tokens = encoder.layers("earlier" if done else encoder.embed("ids"), range(done, way_out.depth))
        outputs = _answers(graph, way_out, tokens, encoder.mean(tokens))
        if way_out is not network.exits[-1]:
            outputs |= {TOKENS: tokens, SETTLED: _settled(graph, outputs, SURE[len(stages)])}
        inputs = {"earlier": (TensorProto.FLOAT, ("texts", "tokens", "width"))} if done else {"ids": IDS}
        stages.append(graph.serialize(inputs, outputs))
        done = way_out.depth
    return stages


def _answers(graph: Graph, way_out: Exit, tokens: Value, means: Value) -> dict[str, Value]:
    def dense(rows: Value, layer: torch.nn.Module) -> Value:
        weight, bias = layer.parameters()
        return graph.linear(rows, weight, bias)

    posts = graph.op("Add", means, graph.op("Gelu", dense(means, way_out.hidden), domain=RUNTIME))
    return {
        task: graph.op("Softmax", dense(posts if task in POST_TASKS else tokens, head))
        for task, head in way_out.heads.items()
    }


def _settled(graph: Graph, answers: dict[str, Value], sure: dict[str, float]) -> Value:
    def is_sure(task: str) -> Value:
        classes = graph.op("Gather", answers[task], np.array([NO]), axis=1) if task == "adr" else answers[task]
        return graph.op("Greater", graph.op("ReduceMax", classes, axes=[1], keepdims=0), np.float32(sure[task]))

    return graph.op("Cast", reduce(partial(graph.op, "And"), map(is_sure, sure)), to=TensorProto.FLOAT)
