"""The graph of character models: one phrase in, the mean of several networks' probabilities out."""

from collections.abc import Sequence

import numpy as np
import torch
from onnx import TensorProto

from adrwatch.models.members.char_lstm import LONGEST_WORD
from adrwatch.models.tasks import NORM
from adrwatch.models.training.export.graph import RUNTIME, Graph, Value, quantize
from adrwatch.models.training.networks.char_lstm import UNITS, CharacterModel, HierarchicalCharCnn, HierarchicalCharLstm

INPUTS = {
    "characters": (TensorProto.INT32, ("characters", "words")),
    "classes": (TensorProto.INT32, ("characters", "words")),
    "lengths": (TensorProto.INT32, ("words",)),
}
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # torch's is input, forget, cell, output


def export_char_lstms(networks: Sequence[CharacterModel], terms: int) -> bytes:
    """The networks know the first of the bundle's `terms`; the rest get zero."""
    graph = Graph()
    mean = graph.op("Mean", *(_probabilities(graph, network) for network in networks))
    padded = graph.op("Pad", mean, np.array([0, 0, 0, terms - networks[0].output.out_features]))
    appended = {} if networks[0].vectors is None else {"vectors": (TensorProto.FLOAT, ("words", "width"))}
    return graph.serialize(INPUTS | appended, {NORM: padded})


def _probabilities(graph: Graph, network: CharacterModel) -> Value:
    characters = graph.op("Gather", network.characters.weight, "characters")
    classes = graph.op("Gather", network.classes.weight, "classes")
    words = graph.op("Concat", characters, classes, axis=2)
    if not network.flat:
        words = _compose_words(graph, network, words)
    if network.vectors is not None:
        words = graph.op("Concat", words, graph.op("Unsqueeze", "vectors", np.array([0])), axis=2)
    pooled = _compose_phrase(graph, network, words)
    return graph.op("Softmax", graph.linear(pooled, network.output.weight, network.output.bias))


def _compose_words(graph: Graph, network: CharacterModel, spelt: Value) -> Value:
    if isinstance(network, HierarchicalCharLstm):
        return _lstm(graph, network.character_lstm, spelt, "lengths")[1]
    assert isinstance(network, HierarchicalCharCnn)
    places = graph.op("Slice", np.arange(LONGEST_WORD, dtype=np.int32), np.array([0]), graph.op("Shape", spelt, end=1))
    real = graph.op("Less", places, graph.op("Unsqueeze", "lengths", np.array([1, 2])))
    real = graph.op("Cast", real, to=TensorProto.FLOAT)
    columns = graph.op("Mul", graph.op("Transpose", spelt, perm=[1, 2, 0]), real)
    maps = graph.op("Mul", convolve(graph, network.character_filters, columns), real)
    return graph.op("Transpose", graph.op("ReduceMax", maps, axes=[2]), perm=[2, 0, 1])


def _compose_phrase(graph: Graph, network: CharacterModel, words: Value) -> Value:
    if isinstance(network, HierarchicalCharLstm):
        states, _ = _lstm(graph, network.word_lstm, graph.op("Transpose", words, perm=[1, 0, 2]))
        return graph.op("Flatten", graph.op("ReduceMax", states, axes=[0]))
    assert isinstance(network, HierarchicalCharCnn)
    maps = convolve(graph, network.word_filters, graph.op("Transpose", words, perm=[0, 2, 1]))
    return graph.op("ReduceMax", maps, axes=[2], keepdims=0)


def convolve(graph: Graph, filters: torch.nn.Conv1d, columns: Value) -> Value:
    return graph.op("Relu", graph.op("Conv", columns, *filters.parameters(), pads=[filters.padding[0]] * 2))


def _lstm(graph: Graph, lstm: torch.nn.LSTM, steps: Value, lengths: Value = "") -> list[Value]:
    """The states at every step, and at the last."""
    weights, directions = lstm.state_dict(), ["", "_reverse"][: 1 + lstm.bidirectional]

    def gates(name: str) -> torch.Tensor:
        stacked = torch.stack([weights[f"{name}_l0{direction}"] for direction in directions])
        return torch.cat([stacked.chunk(4, 1)[gate] for gate in _ONNX_GATE_ORDER], 1)

    (inputs, input_scales), (recurrent, recurrent_scales) = quantize(gates("weight_ih")), quantize(gates("weight_hh"))
    bias, zeros = torch.cat([gates("bias_ih"), gates("bias_hh")], 1), torch.zeros_like(input_scales, dtype=torch.int8)
    return graph.ops(
        "DynamicQuantizeLSTM",
        2,
        *(steps, inputs.mT, recurrent.mT, bias, lengths),
        *("", "", ""),  # no initial states or peepholes
        *(input_scales, zeros, recurrent_scales, zeros),
        hidden_size=UNITS,
        direction="bidirectional" if lstm.bidirectional else "forward",
        domain=RUNTIME,
    )
