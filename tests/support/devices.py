"""Stand-ins for accelerators: a program named npu-smi, and a library with NVML's C interface.

The tables have the layouts that npu-smi 23 to 26 prints. Their figures are made up.
"""

import os
import subprocess

_RULE = "+" + "=" * 96 + "+"
_PROCESSES = """
| NPU     Chip              | Process id    | Process name             | Process memory(MB)      |
| 0       0                 | 4321          | python                   | 30000                   |
"""
ONE_CHIP_A_CARD = f"""
| npu-smi 24.1.1                   Version: 24.1.1                                               |
| NPU   Name                | Health        | Power(W)    Temp(C)           Hugepages-Usage(page)|
| Chip                      | Bus-Id        | AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)        |
{_RULE}
| 2     910B3               | OK            | 251.5       61                0    / 0             |
| 0                         | 0000:81:00.0  | 87          0    / 0          40960/ 65536         |
{_RULE}
| 5     910B3               | Warning       | 90.0        38                0    / 0             |
| 0                         | 0000:02:00.0  | 0           0    / 0          3072 / 65536         |
{_RULE}{_PROCESSES}"""
TWO_CHIPS_A_CARD = f"""
| NPU   Name                | Health        | Power(W)    Temp(C)           Hugepages-Usage(page)|
| Chip  Phy-ID              | Bus-Id        | AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)        |
{_RULE}
| 3     Ascend910           | OK            | 170.0       40                0    / 0             |
| 0     6                   | 0000:91:00.0  | 5           0    / 0          3072 / 65536         |
| 3     Ascend910           | OK            | -           41                0    / 0             |
| 1     7                   | 0000:93:00.0  | 0           0    / 0          2048 / 65536         |
"""
WITHOUT_HBM = f"""
| NPU     Name      | Health          | Power(W)     Temp(C)           Hugepages-Usage(page) |
| Chip    Device    | Bus-Id          | AICore(%)    Memory-Usage(MB)                        |
{_RULE}
| 8       310P3     | OK              | NA           47                600  / 600            |
| 0       1         | 0000:05:00.0    | 12           1024 / 21504                            |
"""

# GPU 1 reports no utilisation or power, as under MIG, and does not tell what the driver reserves
# from what is used. GPU 2 has fallen off the bus.
_NVML = """
#include <string.h>
enum { NOT_SUPPORTED = 3, LOST = 15 };
int nvmlInitWithFlags(unsigned flags) { return 0; }
int nvmlDeviceGetCount_v2(unsigned *count) { *count = 3; return 0; }
int nvmlDeviceGetHandleByIndex_v2(unsigned i, long *gpu) { *gpu = i + 1; return i == 2 ? LOST : 0; }
int nvmlDeviceGetName(long gpu, char *name, unsigned size) { strcpy(name, "Test GPU"); return 0; }
int nvmlDeviceGetTemperature(long gpu, int sensor, unsigned *degrees) { *degrees = 66; return 0; }
int nvmlDeviceGetUtilizationRates(long gpu, unsigned *rates) {
    rates[0] = 93; rates[1] = 40; return gpu == 2 ? NOT_SUPPORTED : 0;
}
int nvmlDeviceGetPowerUsage(long gpu, unsigned *milliwatts) {
    *milliwatts = 312500; return gpu == 2 ? NOT_SUPPORTED : 0;
}
int nvmlDeviceGetMemoryInfo_v2(long gpu, unsigned long long *sizes) {
    sizes[1] = 80000000000; sizes[2] = 500000000; sizes[3] = 50000000000; sizes[4] = 29500000000;
    return gpu == 2 ? NOT_SUPPORTED : 0;
}
int nvmlDeviceGetMemoryInfo(long gpu, unsigned long long *sizes) {
    sizes[0] = 80000000000; sizes[1] = 50000000000; sizes[2] = 30000000000; return 0;
}
"""


def with_npu_smi(folder, output=ONE_CHIP_A_CARD, status=0):
    """An environment in which npu-smi prints something."""
    (folder / "table").write_text(output)
    (folder / "npu-smi").write_text(f'#!/bin/sh\ncat "{folder}/table"\nexit {status}\n')
    (folder / "npu-smi").chmod(0o755)
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}


def with_nvml(folder):
    """An environment in which NVIDIA's own Python bindings find three GPUs."""
    command = ["cc", "-shared", "-fPIC", "-xc", "-o", folder / "libnvidia-ml.so.1", "-"]
    subprocess.run(command, input=_NVML, text=True, check=True)
    return {**os.environ, "LD_LIBRARY_PATH": str(folder)}
