"""Builds ONNX graphs from expressions."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

OPSET = 18
IR_VERSION = 9


class Graph:
    """`graph.op("Add", a, b)` adds a node and returns its output's name; arrays become constants."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: str | ArrayLike, **attributes: Any) -> list[str]:
        """For an operator with several outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind.lower()}{len(self._nodes)}_{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, names, outputs, **attributes))
        return outputs

    def model(self, **outputs: tuple[str, list[int]]) -> onnx.ModelProto:
        """Each output is a value and its shape after the batch's axis. The input is `frames`."""
        nodes = [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        graph = helper.make_graph(
            self._nodes + nodes,
            "tactiled",
            [helper.make_tensor_value_info("frames", TensorProto.FLOAT, ["N", *self.shape])],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", *shape])
                for name, (_, shape) in outputs.items()
            ],
            self._constants,
        )
        domains = {"": OPSET} | {node.domain: 3 for node in self._nodes if node.domain}
        opsets = [helper.make_opsetid(*domain) for domain in domains.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)

    def _constant(self, value: ArrayLike) -> str:
        """Halves are stored as they are, and widened once when the model is loaded."""
        array = np.asarray(value)
        if array.dtype != np.float16:
            array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return self.op("Cast", name, to=TensorProto.FLOAT) if array.dtype == np.float16 else name
