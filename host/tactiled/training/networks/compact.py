"""The network of the recipe `cnn`, in PyTorch and as ONNX."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from tactiled.arrays import Floats
from tactiled.training.graph import Graph
from tactiled.training.networks.views import View

#: Channels, kernel size and stride.
LAYERS = ((16, 5, 2), (32, 3, 2), (32, 3, 1), (64, 3, 2), (64, 3, 1))
FEATURES = 128
#: Keeps the square root from magnifying noise near zero.
KNEE = 0.01
BATCH = 128


class Compact(nn.Module):
    """It sees pressure and its square root: one brings out peaks, the other faint outlines."""

    def __init__(self, view: View, pads: int, classes: int) -> None:
        super().__init__()
        self.view = view
        blocks, channels, size = [], 2 * pads, view.size
        for width, kernel, stride in LAYERS:
            blocks.append(_block(nn.Conv2d(channels, width, kernel, stride, kernel // 2, bias=False)))
            channels, size = width, (-(-size[0] // stride), -(-size[1] // stride))
        # A kernel as large as the map weighs each place apart.
        blocks.append(_block(nn.Conv2d(channels, FEATURES, 1 if view.pooled else size, bias=False)))
        self.blocks = nn.Sequential(*blocks)
        self.head = nn.Linear(FEATURES, classes)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: Tensor) -> Tensor:
        images = images.relu()
        both = torch.cat([images, (images + KNEE).sqrt() - KNEE**0.5], 1)
        return self.blocks(both.contiguous(memory_format=torch.channels_last)).mean((2, 3))

    @torch.no_grad()
    def features(self, frames: Floats) -> Floats:
        self.eval()
        parts = []
        for start in range(0, len(frames), BATCH):
            levelled = self.head.weight.new_tensor(self.view.enhancement.level(frames[start : start + BATCH]))
            parts.append(self(self.view.plain(levelled)).reshape(len(levelled), -1, FEATURES).mean(1))
        return torch.cat(parts).cpu().numpy()

    @torch.no_grad()
    def settle(self) -> None:
        """Ends training: folds each normalisation into its kernels, and rounds those as the file will."""
        for block in self.eval().blocks:
            block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()
            block[0].weight.copy_(block[0].weight.half())

    def features_graph(self, graph: Graph) -> str:
        """The same as `features`, once settled."""
        op = graph.op
        images = op("Relu", self.view.graph(graph, self.view.enhancement.level_graph(graph, "frames")))
        maps = op("Concat", images, op("Sub", op("Sqrt", op("Add", images, KNEE)), KNEE**0.5), axis=1)
        for layer, *_ in self.blocks:
            kernels, bias = (part.detach().cpu().numpy() for part in (layer.weight, layer.bias))
            shape = {"strides": layer.stride, "pads": 2 * layer.padding}
            maps = op("Relu", op("Conv", maps, kernels.astype(np.float16), bias, **shape))
        looks = op("Reshape", op("GlobalAveragePool", maps), [-1, self.view.looks, FEATURES])
        return op("ReduceMean", looks, [1], keepdims=0)


def _block(layer: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels), nn.ReLU(inplace=True))
