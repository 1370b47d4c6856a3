

def avoid_slow_kernels() -> None:
    """With AVX-512, MindSpore takes a convolution's gradient many times as slowly as without.

    It must be called before the first operator runs, and holds for child processes too.
    """
    os.environ.setdefault("DNNL_MAX_CPU_ISA", "AVX2")
