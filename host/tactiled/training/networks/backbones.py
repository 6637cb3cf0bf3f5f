"""Builds one of the 19 networks without its classifier, and gives it its pretrained weights."""

from pathlib import Path

import timm
from timm.models import load_state_dict
from torch import nn

from tactiled.errors import ModelError
from tactiled.training.networks.catalog import NETWORKS, Network

#: GoogLeNet's and Inception's side classifiers, which serve only their original training.
SIDE_HEADS = ("aux1.", "aux2.", "AuxLogits.")
SUFFIXES = (".safetensors", ".pth", ".pt")


def build(network: Network) -> nn.Module:
    """From images [N, 3, height, width] to features [N, F], with random weights. Nothing is downloaded."""
    if network.library == "timm":
        return timm.create_model(network.builder, pretrained=False, num_classes=0)
    if network.library == "pytorchcv":
        from pytorchcv.model_provider import get_model

        features = get_model(network.builder, pretrained=False).features
        if hasattr(features, "final_pool"):
            features.final_pool = nn.Identity()  # it fits one image size only
        whole = nn.Sequential()
        for name, part in {
            "features": features,
            "pool": nn.AdaptiveAvgPool2d(1),
            "flat": nn.Flatten(),
        }.items():
            whole.add_module(name, part)
        return whole
    from torchvision.models import get_model

    extras = {"aux_logits": False, "init_weights": False} if network.builder == "googlenet" else {}
    model = get_model(network.builder, weights=None, **extras)
    model.set_submodule(network.head, nn.Identity())
    return model


def find_weights(name: str, named: Path | None) -> Path:
    """The user's file, or the one of this name in the user's folder, or else the hub's."""
    network = NETWORKS[name]
    if named is not None:
        if not named.exists():
            raise ModelError(f"{named}: there is no such weights file. Name one with --weights.")
        for path in (named, *(named / (name + suffix) for suffix in SUFFIXES)):
            if path.is_file():
                return path
    cure = f"Pass --weights with a state dict for {network.library}'s {network.builder}."
    if not network.on_hub:
        raise ModelError(f"the model hub has no weights for {name}. {cure}")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(f"timm/{network.builder}", "model.safetensors"))
    except Exception as error:  # the client's errors and its HTTP library's share no other base
        raise ModelError(
            f"timm/{network.builder} could not be fetched from the model hub ({type(error).__name__}). {cure}"
        ) from None


def pretrained(name: str, weights: Path) -> nn.Module:
    """Every weight comes from the file and every weight in the file is used, apart from classifiers."""
    network = NETWORKS[name]
    wrong = f"{weights} does not hold weights for {name}"
    cure = f"Give a state dict for {network.library}'s {network.builder}."
    try:
        given = load_state_dict(str(weights), weights_only=True)
    except Exception:  # a file of any other kind can fail in any way
        raise ModelError(f"{wrong}: it is neither safetensors nor plain PyTorch tensors. {cure}") from None
    model = build(network)
    unused = (f"{network.head}.", *SIDE_HEADS)
    given, wanted = (
        {
            key: value
            for key, value in state.items()
            if not (key.startswith(unused) or key.endswith("_tracked"))
        }
        for state in (given, model.state_dict())
    )
    for key in sorted(given.keys() ^ wanted.keys()):
        raise ModelError(f"{wrong}: it {'has an extra' if key in given else 'lacks'} {key}. {cure}")
    for key, value in wanted.items():
        if getattr(given[key], "shape", None) != value.shape or not given[key].isfinite().all():
            raise ModelError(f"{wrong}: its {key} has the wrong size, or is not finite. {cure}")
    model.load_state_dict(given, strict=False)
    return model.eval()
