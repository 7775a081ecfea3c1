"""The graphs that the `encoder` member serves."""

from torch.nn.functional import normalize

from adrwatch.models.tasks import NORM
from adrwatch.models.training.export.graph import Graph
from adrwatch.models.training.export.transformer import IDS, Transformer
from adrwatch.models.training.networks.phrase_encoder import SHARPNESS, PhraseEncoder

INPUTS = {"ids": IDS}


def export_phrase_encoder(network: PhraseEncoder) -> bytes:
    graph = Graph()
    encoder = Transformer(graph, network.bert)
    means = encoder.mean(encoder.layers(encoder.embed("ids")))
    logits = graph.linear(graph.op("LpNormalization", means), SHARPNESS * normalize(network.terms))
    return graph.serialize(INPUTS, {NORM: graph.op("Softmax", logits)})
