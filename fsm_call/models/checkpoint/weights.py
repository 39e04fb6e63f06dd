"""A checkpoint's tensors by name, as numpy arrays in their stored type. Each is read when it is asked for."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import safe_open

from fsm_call.errors import needing
from fsm_call.models.checkpoint.files import Checkpoint


class Weights(Mapping[str, NDArray[Any]]):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._readers: dict[str, Callable[[], NDArray[Any]]] = {}
        for path in (checkpoint.folder / file for file in checkpoint.weight_files):
            if path.suffix == ".safetensors":
                with safe_open(path, "numpy") as file:
                    self._readers |= {name: partial(_read, path, name) for name in file.keys()}  # noqa: SIM118
            else:
                with needing("torch", f"{path}: a file of this format"):
                    import torch

                tensors = torch.load(path, "cpu", weights_only=True)
                self._readers |= {name: partial(_as_array, tensor) for name, tensor in tensors.items()}

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self._readers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


def _read(path: Path, name: str) -> Any:
    """The file is mapped anew for each tensor, or all of it would come to count as this process's memory."""
    with safe_open(path, "numpy") as file:
        if file.get_slice(name).get_dtype() == "BF16":
            import_module("ml_dtypes")  # it teaches numpy the type, and is slow to import
        return file.get_tensor(name)


def _as_array(tensor: Any) -> Any:
    import torch
    from ml_dtypes import bfloat16

    return tensor.view(torch.int16).numpy().view(bfloat16) if tensor.dtype == torch.bfloat16 else tensor.numpy()
