"""What NVIDIA's driver says. Importing an array library only to learn of no GPU takes seconds."""

import ctypes
import os
from typing import Any

GUESS = 4 * 10**9  # free bytes, where the driver will not say. A batch is halved if need be


def _driver() -> Any:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    return None if driver.cuInit(0) else driver


def visible_gpus() -> list[str]:
    """Each GPU as CUDA_VISIBLE_DEVICES names it."""
    count = ctypes.c_int(0)
    if not (driver := _driver()) or driver.cuDeviceGetCount(ctypes.byref(count)):
        return []
    names = os.environ.get("CUDA_VISIBLE_DEVICES")
    return names.split(",")[: count.value] if names else [*map(str, range(count.value))]


def free_bytes() -> int:
    """On the first visible GPU. It is asked through the context that the array libraries share."""
    device, context = ctypes.c_int(0), ctypes.c_void_p()
    free, total = ctypes.c_size_t(0), ctypes.c_size_t(0)
    if (
        not (driver := _driver())
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), device)
        or driver.cuCtxPushCurrent_v2(context)
    ):
        return GUESS
    failed = driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total))
    driver.cuCtxPopCurrent_v2(ctypes.byref(context))
    return GUESS if failed else free.value
