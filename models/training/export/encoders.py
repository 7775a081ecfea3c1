"""The graphs that the `encoder` member serves."""

from torch.nn.functional import normalize

from adrwatch.models.tasks import NORM, POST_TASKS
from adrwatch.models.training.export.graph import Graph
from adrwatch.models.training.export.transformer import IDS, Transformer
from adrwatch.models.training.networks.phrase_encoder import SHARPNESS, PhraseEncoder
from adrwatch.models.training.networks.post_encoder import PostEncoder

INPUTS = {"ids": IDS}


def export_post_encoder(network: PostEncoder) -> bytes:
    graph = Graph()
    encoder = Transformer(graph, network.bert)
    tokens = encoder.layers(encoder.embed("ids"))
    means = encoder.mean(tokens)
    outputs = {
        task: graph.op("Softmax", graph.linear(means if task in POST_TASKS else tokens, *head.parameters()))
        for task, head in network.heads.items()
    }
    return graph.serialize(INPUTS, outputs)


def export_phrase_encoder(network: PhraseEncoder) -> bytes:
    graph = Graph()
    encoder = Transformer(graph, network.bert)
    means = encoder.mean(encoder.layers(encoder.embed("ids")))
    logits = graph.linear(graph.op("LpNormalization", means), SHARPNESS * normalize(network.terms))
    return graph.serialize(INPUTS, {NORM: graph.op("Softmax", logits)})
