"""A graph that can take whole ONNX models as parts."""

import onnx
from onnx import compose, helper

from tactiled.errors import ModelError
from tactiled.training.graph import OPSET, Graph


class Assembly(Graph):
    def include(self, model: onnx.ModelProto, source: str) -> dict[str, str]:
        """Feeds `source` to the model's one input, and gives the name of each of its outputs here."""
        opset = next((entry.version for entry in model.opset_import if not entry.domain), None)
        if opset != OPSET:
            raise ModelError(f"a model uses ONNX opset {opset}, not {OPSET}. Train it again.")
        prefix = f"part{len(self._nodes)}/"
        part = compose.add_prefix_graph(model.graph, prefix)
        feed = helper.make_node("Identity", [source], [part.input[0].name])
        self._nodes |= {f"{prefix}{index}": node for index, node in enumerate([feed, *part.node])}
        self._constants |= {constant.name: constant for constant in part.initializer}
        return {output.name.removeprefix(prefix): output.name for output in part.output}
