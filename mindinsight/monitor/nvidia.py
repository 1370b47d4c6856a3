"""NVIDIA's GPUs, through NVML."""

from __future__ import annotations

import shutil
from typing import Any

from mindinsight.core.errors import MindInsightError
from mindinsight.model.hardware import Accelerator


class Gpus:
    """NVML counts all of the machine's GPUs, whatever CUDA_VISIBLE_DEVICES says."""

    def __init__(self) -> None:
        self._nvml: Any = None
        self._problem: str | None = None
        try:
            import pynvml
        except ImportError:
            if shutil.which("nvidia-smi"):
                self._problem = "To see NVIDIA's GPUs, install MindInsight with its [gpu] extra."
            return
        try:
            pynvml.nvmlInit()
            self._nvml = pynvml
        except pynvml.NVMLError as error:
            absent = (pynvml.NVML_ERROR_LIBRARY_NOT_FOUND, pynvml.NVML_ERROR_DRIVER_NOT_LOADED)
            if error.value not in absent:
                self._problem = f"NVML does not start: {error}."

    def read(self) -> list[Accelerator]:
        if self._problem:
            raise MindInsightError(self._problem)
        if self._nvml is None:
            return []
        try:
            return [self._gpu(index) for index in range(self._nvml.nvmlDeviceGetCount())]
        except self._nvml.NVMLError as error:
            raise MindInsightError(f"NVML cannot list the GPUs: {error}.") from None

    def _gpu(self, index: int) -> Accelerator:
        nvml = self._nvml
        try:
            handle = nvml.nvmlDeviceGetHandleByIndex(index)
        except nvml.NVMLError as error:  # One that is lost must not hide the others.
            return Accelerator("gpu", index, "GPU", None, None, None, None, None, str(error))

        def ask(what: str, *arguments: Any) -> Any:
            try:
                return getattr(nvml, f"nvmlDeviceGet{what}")(handle, *arguments)
            except (nvml.NVMLError, AttributeError):  # Models and releases differ.
                return None

        # The first version of this query counts what the driver reserves as used.
        memory = ask("MemoryInfo", nvml.nvmlMemory_v2) or ask("MemoryInfo")
        rates = ask("UtilizationRates")
        milliwatts, sensor = ask("PowerUsage"), nvml.NVML_TEMPERATURE_GPU
        return Accelerator(
            kind="gpu",
            index=index,
            name=ask("Name") or "GPU",
            utilization_percent=None if rates is None else rates.gpu,
            memory_used=None if memory is None else memory.used,
            memory_total=None if memory is None else memory.total,
            power_watts=None if milliwatts is None else milliwatts / 1000,
            temperature_celsius=ask("TemperatureV", sensor) or ask("Temperature", sensor),
        )
