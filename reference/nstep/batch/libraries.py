"""NumPy, PyTorch, JAX and the rest as one library, through the array API standard."""

from typing import Any, TypeAlias

import numpy as np
from array_api_compat import array_namespace, is_jax_array, is_torch_array

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, JAX or another library that follows the array API standard."""

_NAMESPACES: dict[type, Any] = {}


def namespace(array: Array) -> Any:
    """The functions of the array's library. Looking them up costs more than a small `where`."""
    if type(array) not in _NAMESPACES:
        _NAMESPACES[type(array)] = array_namespace(array)
    return _NAMESPACES[type(array)]


def where(condition: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen if condition else otherwise`, item by item if the condition is an array."""
    if isinstance(condition, bool):
        return chosen if condition else otherwise
    return namespace(condition).where(condition, chosen, otherwise)


def without_gradient(array: Array) -> Array:
    """The same numbers, as constants. The standard has no word for this."""
    if is_torch_array(array):
        return array.detach()
    if is_jax_array(array):
        from jax.lax import stop_gradient

        return namespace(array).asarray(stop_gradient(array))
    return array


def known(number: Array) -> float | None:
    """The value of an array of one item, or None while it is only traced, as in `jit` or `vmap`."""
    try:
        return float(number)
    except (TypeError, RuntimeError):
        return None


def is_in_main_memory(array: Array) -> bool:
    """Whether this is NumPy's, or PyTorch's on the CPU and outside `torch.compile`."""
    if is_torch_array(array):
        return bool(array.is_cpu and not namespace(array).compiler.is_compiling())
    return isinstance(array, np.ndarray)


def viewed_by_numpy(given: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """Each tensor as a NumPy array in the same memory. None if one has none, as in `vmap`."""
    try:
        return tuple([x.numpy() if hasattr(x, "numpy") else x for x in given])
    except (TypeError, RuntimeError):
        return None
