"""Builds ONNX graphs from expressions."""

import hashlib
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

OPSET = 18
IR_VERSION = 9


class Graph:
    """`graph.op("Add", a, b)` adds a node and returns its output's name; arrays become constants.

    An expression that is asked for twice is built once, so parts of a model share work unawares.
    """

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self._nodes: dict[str, onnx.NodeProto] = {}
        self._constants: dict[object, onnx.TensorProto] = {}

    def op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: str | ArrayLike, **attributes: Any) -> list[str]:
        """For an operator with several outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind.lower()}{len(self._nodes)}_{index}" for index in range(count)]
        node = helper.make_node(kind, names, outputs, **attributes)
        return list(self._nodes.setdefault(repr((kind, names, attributes)), node).output)

    def reduce(self, kind: str, value: str, *axes: int, keep: bool = False) -> str:
        return self.op(f"Reduce{kind}", value, axes, keepdims=int(keep))

    def for_each(self, batch: str, row: ArrayLike) -> str:
        """`row`, once for every row of `batch`."""
        return self.op("Expand", row, self.op("Concat", self.op("Shape", batch, end=1), [1], axis=0))

    def model(self, **outputs: tuple[str, list[int | None]]) -> onnx.ModelProto:
        """Each output is a value and its shape after the batch's axis. The input is `frames`."""
        renamed = [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes.values(), *renamed],
            "tactiled",
            [helper.make_tensor_value_info("frames", TensorProto.FLOAT, ["N", *self.shape])],
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, ["N", *shape])
                for name, (_, shape) in outputs.items()
            ],
            list(self._constants.values()),
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)

    def _constant(self, value: ArrayLike) -> str:
        """Halves keep the file small, and are widened once when the model is loaded."""
        array = np.asarray(value)
        if array.dtype not in (np.float16, np.int32):
            array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        key = (array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).digest())
        if key not in self._constants:
            self._constants[key] = numpy_helper.from_array(array, f"constant{len(self._constants)}")
        name = self._constants[key].name
        return self.op("Cast", name, to=TensorProto.FLOAT) if array.dtype == np.float16 else name
