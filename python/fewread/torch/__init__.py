"""Any PyTorch model as a network for `loop`, `drift`, `budget` and claims."""

from .._network import missing_extra

try:
    from ._model import Network
except ImportError as error:
    raise ImportError("fewread.torch: " + missing_extra("torch", error), name=error.name) from error

from ._tasks import ready

__all__ = ["Network", "ready"]
