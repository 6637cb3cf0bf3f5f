"""A pretrained network behind its enhancement: frames in, features out, in PyTorch and as ONNX."""

import logging
import warnings
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from tactiled.arrays import Floats
from tactiled.training.assembly import Assembly
from tactiled.training.graph import OPSET
from tactiled.training.networks.pictures import Pictures
from tactiled.training.task import Progress, quiet

#: Pixels in one batch, which bounds the memory that it takes.
BATCH_PIXELS = 2**19


@dataclass(frozen=True)
class Extractor:
    pictures: Pictures
    backbone: nn.Module

    def __call__(self, frames: Floats) -> Tensor:
        return self.backbone(self.images(frames))

    def images(self, frames: Floats) -> Tensor:
        images = torch.as_tensor(self.pictures(frames), device=next(self.backbone.parameters()).device)
        return images.contiguous(memory_format=torch.channels_last)

    @torch.no_grad()
    def features(self, frames: Floats, progress: Progress = quiet) -> Floats:
        self.backbone.eval()
        batch = max(1, BATCH_PIXELS // int(np.prod(self.pictures.size)))
        parts = []
        for start in range(0, len(frames), batch):
            progress("computing features", start / len(frames))
            parts.append(self(frames[start : start + batch]).cpu().numpy())
        return np.concatenate(parts)

    def graph(self, graph: Assembly) -> str:
        # The exporter reports on its own internals, which a user can do nothing about.
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                self.backbone.cpu().eval().to(memory_format=torch.contiguous_format),
                (torch.zeros(2, 3, *self.pictures.size),),
                output_names=["features"],
                dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
                opset_version=OPSET,
                dynamo=True,
                verbose=False,
            )
        model = program.model_proto
        for node in model.graph.node:
            del node.metadata_props[:]  # stack traces, with the paths of this computer
        return graph.include(model, self.pictures.graph(graph))["features"]
