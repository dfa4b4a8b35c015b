"""The type of the numpy arrays that payloads hold."""

from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]
