"""The recipes that need PyTorch."""

from functools import partial
from importlib.util import find_spec

from tactiled.errors import DataError
from tactiled.training.networks.catalog import NETWORKS
from tactiled.training.recipe import Recipe

TRANSFER_OPTIONS = ("resolution", "frozen", "weights", "learning_rate", "epochs")


def network_recipe(name: str) -> Recipe:
    """`name` is "cnn" or one of `NETWORKS`."""
    needed = ["torch"] if name == "cnn" else ["torch", "onnxscript", "timm", NETWORKS[name].library]
    for package in needed:
        if find_spec(package) is None:
            raise DataError(
                f"the recipe {name} needs {package}, which is not installed. "
                "Run: pip install torch torchvision timm pytorchcv onnxscript"
            )
    if name == "cnn":
        from tactiled.training.networks.scratch import fit_compact

        return Recipe(fit_compact, scored_folds=1, options=("epochs",), threads=True)
    from tactiled.training.networks.transfer import fit_transfer

    return Recipe(partial(fit_transfer, name), scored_folds=1, options=TRANSFER_OPTIONS, keeps_fold=True)
