"""The palm paper's 19 networks: who builds each, where its weights are, and its rate in table 5."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Network:
    library: Literal["timm", "torchvision", "pytorchcv"]
    #: The library's name for it.
    builder: str
    learning_rate: float
    #: The classifier's name among the weights. It is replaced, so its weights may be of any size.
    head: str
    #: Whether the model hub has its weights, as timm/<builder>.
    on_hub: bool = False
    #: The side of the images that it was trained on, and of the smallest that it takes.
    native_px: int = 224
    least_px: int = 1
    #: Whether it expects colours from -1 to 1, not standardised by ImageNet's means and deviations.
    centred: bool = False


NETWORKS = {
    "alexnet": Network("torchvision", "alexnet", 1e-3, "classifier.6", least_px=64),
    "vgg16": Network("timm", "vgg16.tv_in1k", 1e-4, "head.fc", True, least_px=32),
    "vgg19": Network("timm", "vgg19.tv_in1k", 1e-4, "head.fc", True, least_px=32),
    "googlenet": Network("torchvision", "googlenet", 1e-3, "fc", least_px=32, centred=True),
    "resnet18": Network("timm", "resnet18.a1_in1k", 1e-2, "fc", True),
    "resnet50": Network("timm", "resnet50.a1_in1k", 1e-2, "fc", True),
    "resnet101": Network("timm", "resnet101.a1_in1k", 1e-2, "fc", True),
    "places365-googlenet": Network("torchvision", "googlenet", 1e-3, "fc", least_px=32, centred=True),
    "inceptionv3": Network("timm", "inception_v3.tv_in1k", 1e-2, "fc", True, 299, 75, centred=True),
    "efficientnetb0": Network("timm", "efficientnet_b0.ra_in1k", 1e-3, "classifier", True),
    "squeezenet": Network("torchvision", "squeezenet1_1", 1e-5, "classifier.1", least_px=32),
    "inceptionresnetv2": Network(
        "timm", "inception_resnet_v2.tf_in1k", 1e-2, "classif", True, 299, 75, centred=True
    ),
    "densenet201": Network("timm", "densenet201.tv_in1k", 1e-2, "classifier", True, least_px=32),
    "darknet19": Network("pytorchcv", "darknet19", 1e-4, "output", least_px=32),
    "darknet53": Network("timm", "darknet53.c2ns_in1k", 1e-4, "head.fc", True, 256),
    "xception": Network("timm", "legacy_xception", 1e-2, "fc", False, 299, 32, centred=True),
    "nasnetmobile": Network("pytorchcv", "nasnet_4a1056", 1e-2, "output", least_px=32),
    "shufflenet": Network("pytorchcv", "shufflenet_g4_w1", 1e-2, "output", least_px=32),
    "mobilenetv2": Network("timm", "mobilenetv2_100.ra_in1k", 1e-2, "classifier", True),
}
