"""A BERT or RoBERTa encoder as part of a graph. A batch holds texts of one length, so there is no mask."""

from collections.abc import Mapping

import numpy as np
import torch
from onnx import TensorProto
from transformers import PreTrainedModel

from adrwatch.models.training.export.graph import RUNTIME, Graph, Spread, Value

IDS = (TensorProto.INT64, ("texts", "tokens"))
GELU_FLOOR = -0.171


class Transformer:
    """With the `spreads` that `measure_spreads` gives, it is quicker and nearer to the network."""

    def __init__(self, graph: Graph, model: PreTrainedModel, spreads: Mapping[str, Spread] | None = None) -> None:
        self._graph, self._weights, self._config, self._spreads = graph, model.state_dict(), model.config, spreads

    def embed(self, ids: Value, segments: Value | None = None) -> Value:
        graph, weights = self._graph, self._weights
        words = graph.look_up(weights["embeddings.word_embeddings.weight"], ids)
        first_place = self._config.pad_token_id + 1 if self._config.model_type == "roberta" else 0
        places = weights["embeddings.position_embeddings.weight"][first_place:]
        kinds = weights["embeddings.token_type_embeddings.weight"]
        if segments:
            words = graph.op("Add", words, graph.op("Gather", kinds, segments))
        else:
            places = places + kinds[0]
        used = graph.op("Slice", places, np.array([0]), graph.op("Shape", ids, start=1))
        return self._add_and_normalize(words, used, "embeddings")

    def layers(self, tokens: Value, numbers: range | None = None) -> Value:
        """Each token's vector after these layers; by default after all."""
        graph, head_size = self._graph, self._config.hidden_size // self._config.num_attention_heads
        for layer in (f"encoder.layer.{n}" for n in numbers or range(self._config.num_hidden_layers)):
            projected = self._dense(tokens, *(f"{layer}.attention.self.{part}" for part in ("query", "key", "value")))
            parts = graph.ops("Split", 3, projected, axis=-1)
            heads = len(self._weights[f"{layer}.attention.self.query.bias"]) // head_size  # some may be pruned
            attended = graph.op("MultiHeadAttention", *parts, num_heads=heads, domain=RUNTIME)
            mixed = self._dense(attended, f"{layer}.attention.output.dense")
            tokens = self._add_and_normalize(tokens, mixed, f"{layer}.attention.output")
            hidden = graph.op("FastGelu", self._dense(tokens, f"{layer}.intermediate.dense"), domain=RUNTIME)
            # Here a few tokens have values so large that no fixed scale would do for the others.
            narrowed = graph.linear(hidden, *self._parameters(f"{layer}.output.dense"), floor=GELU_FLOOR)
            tokens = self._add_and_normalize(tokens, narrowed, f"{layer}.output")
        return tokens

    def mean(self, tokens: Value) -> Value:
        # ReduceMean adds in an order that depends on the batch's size; a pooling operator takes each channel alone.
        pooled = self._graph.op("GlobalAveragePool", self._graph.op("Transpose", tokens, perm=[0, 2, 1]))
        return self._graph.op("Flatten", pooled)

    def _dense(self, rows: Value, *names: str) -> Value:
        if self._spreads:
            return self._graph.measured_linear(rows, *self._parameters(*names), self._spreads[names[0]])
        return self._graph.linear(rows, *self._parameters(*names))

    def _parameters(self, *names: str) -> tuple[torch.Tensor, torch.Tensor]:
        weight, bias = (torch.cat([self._weights[f"{name}.{part}"] for name in names]) for part in ("weight", "bias"))
        return weight, bias

    def _add_and_normalize(self, left: Value, right: Value, name: str) -> Value:
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        added = self._graph.op("Add", left, right)
        return self._graph.op("LayerNormalization", added, scale, shift, epsilon=self._config.layer_norm_eps)
