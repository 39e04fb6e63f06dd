"""What a back end makes of a checkpoint."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from fsm_call.models import kernels
from fsm_call.models.checkpoint.files import Checkpoint
from fsm_call.models.protocol import Floats, PrefixStorage, Runtime
from fsm_call.versions import source_digest


class Backend(NamedTuple):
    runtime: Runtime
    embeddings: Callable[[Sequence[int]], Floats] | None = None  # [tokens, dim]
    storage: PrefixStorage | None = None


def identity(checkpoint: Checkpoint, backend: str, *setting: object) -> str:
    """Of all that packed weights and stored prefixes depend on. `backend` is a file in that back end's folder."""
    stats = {path.name: path.stat() for path in sorted(checkpoint.folder.glob("*.*"))}
    own = str(checkpoint.folder.resolve()), [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()]
    shared = (Path(__file__).with_name(name) for name in ("families", "trees.py"))
    code = source_digest(Path(backend).parent, Path(kernels.__file__).parent, *shared)
    return repr((checkpoint.revision or own, code, setting))
