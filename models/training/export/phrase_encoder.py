"""The graph of the normalizer's encoder."""

import numpy as np
from torch.nn.functional import normalize

from adrwatch.models.serving.voters import NEAREST, VECTOR
from adrwatch.models.tasks import NORM
from adrwatch.models.training.export.graph import Graph
from adrwatch.models.training.export.transformer import IDS, Transformer
from adrwatch.models.training.networks.phrase_encoder import SHARPNESS, PhraseEncoder


def export_phrase_encoder(network: PhraseEncoder) -> bytes:
    graph = Graph()
    encoder = Transformer(graph, network.bert)
    vectors = graph.op("LpNormalization", encoder.mean(encoder.layers(encoder.embed("ids"))))
    cosines = graph.linear(vectors, normalize(network.terms))
    outputs = {
        NORM: graph.op("Softmax", graph.op("Mul", cosines, np.float32(SHARPNESS))),
        VECTOR: vectors,
        NEAREST: graph.op("ReduceMax", cosines, axes=[1]),
    }
    return graph.serialize({"ids": IDS}, outputs)
