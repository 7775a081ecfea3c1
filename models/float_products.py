"""Rewrite a graph for a GPU, on which ONNX Runtime lacks our int8 product."""

from collections.abc import Iterator

import onnx
from onnx import NodeProto, TensorProto, helper


def with_float_products(graph: bytes) -> bytes:
    """The same whole numbers are multiplied, as floats, so results differ from the CPU's only by rounding."""
    model = onnx.load_from_string(graph)
    nodes = [
        replacement
        for node in model.graph.node
        for replacement in (_in_floats(node) if node.op_type == "MatMulIntegerToFloat" else [node])
    ]
    rewritten = helper.make_graph(nodes, "adrwatch", model.graph.input, model.graph.output, model.graph.initializer)
    model.graph.CopyFrom(rewritten)
    return bytes(model.SerializeToString())


def _in_floats(product: NodeProto) -> Iterator[NodeProto]:
    """The runtime works out the constant parts once, as it loads."""
    rows, weights, step, scales, zero, _, bias = [*product.input, "", ""][:7]
    [result] = product.output
    for name, integers in (("rows", rows), ("weights", weights), ("zero", zero)):
        yield helper.make_node("Cast", [integers], [f"{result}.{name}"], to=TensorProto.FLOAT)
    yield helper.make_node("Sub", [f"{result}.rows", f"{result}.zero"], [f"{result}.centred"])
    yield helper.make_node("MatMul", [f"{result}.centred", f"{result}.weights"], [f"{result}.sums"])
    yield helper.make_node("Mul", [step, scales], [f"{result}.unit"])
    yield helper.make_node("Mul", [f"{result}.sums", f"{result}.unit"], [f"{result}.scaled" if bias else result])
    if bias:
        yield helper.make_node("Add", [f"{result}.scaled", bias], [result])
