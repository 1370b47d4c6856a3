"""Observing PyTorch's modules, functions and backward pass. Nothing that is computed changes."""

from __future__ import annotations

import re
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.nn.modules import module as hooks
from torch.optim.optimizer import (
    register_optimizer_step_post_hook,
    register_optimizer_step_pre_hook,
)

from mindinsight.frameworks.step_record import Identity, Observer, StepRecord
from mindinsight.frameworks.torch_collectives import Collective, collective_of
from mindinsight.frameworks.torch_operators import host_array, invocation_of
from mindinsight.frameworks.torch_parallel import job_rank
from mindinsight.frameworks.torch_watch import Mode, names_of, remove_hook
from mindinsight.frameworks.trace import source_lines
from mindinsight.model.dump import Call, Value
from mindinsight.model.series import Array

# These compute nothing, or only hand the work on.
_UNRECORDED = re.compile(
    "__(get|set|len|bool|repr|format|hash|float|int)__|size|dim|numel|item|stride|"
    "is_(floating_point|contiguous|complex)|backward|grad|register_hook|requires_grad_|numpy|"
    "tolist|detach|(view|expand)(_as)?|transpose|permute|(un)?squeeze|t|chunk|split|unbind|"
    "unflatten|narrow"
)
_FUSING = torch.nn.TransformerEncoder, torch.nn.TransformerEncoderLayer, torch.nn.MultiheadAttention


class _Pending(NamedTuple):
    """A collective that was started in the background. It writes into `memories`."""

    work: Any
    memories: set[Hashable]
    add: Callable[[], None]


class TorchObserver(Observer):
    tensor_class = torch.Tensor

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._thread = threading.get_ident()
        self._firsts: list[int] = []
        self._mode, self._backward_of = Mode(self._note), ""
        self._fused: tuple[Any, Any] | None = None
        self._pending: list[_Pending] = []
        # The hooks are global, so the module can still be copied and saved.
        self._handle = hooks.register_module_forward_pre_hook(self._before)

    def close(self) -> None:
        self._handle.remove()

    def modules(self) -> Iterable[tuple[str, Any]]:
        return self.network.named_modules()  # type: ignore[no-any-return]

    def weights(self) -> Iterable[tuple[str, Any]]:
        named = self.network.named_parameters()
        return (pair for pair in named if not torch.nn.parameter.is_lazy(pair[1]))

    def rank(self) -> int | None:
        return job_rank()

    def shared_gradient(self, weight: Any) -> Any:
        return None if self.rank() is None else weight.grad

    def settle(self, record: StepRecord) -> None:
        self._add_pending(lambda one: one.work.is_completed())

    def array(self, tensor: Any) -> Array | None:
        return host_array(tensor)

    def identity(self, tensor: Any) -> Identity | None:
        try:
            memory = tensor.untyped_storage()
            layout = tensor.numel() if tensor.is_contiguous() else (tensor.shape, tensor.stride())
            view = tensor.storage_offset(), layout, tensor.dtype, tensor._version
            return Identity(memory._cdata, view, partial(StorageWeakRef, memory))
        except (RuntimeError, NotImplementedError):
            return None

    def _quietly(self, action: Callable[..., Any], *arguments: Any) -> Any:
        with torch._C.DisableTorchFunction():
            return action(*arguments)

    def _attach(self, record: StepRecord, during: ExitStack) -> None:
        self._firsts.clear()
        during.callback(lambda: self._pending.clear())
        handles = [
            hooks.register_module_forward_hook(self._after, always_call=True),
            register_optimizer_step_pre_hook(lambda *_: setattr(self, "is_resting", True)),
            register_optimizer_step_post_hook(self._after_update),
        ]
        for handle in handles:
            during.callback(remove_hook, handle)
        for name, weight in record.add_weights():
            if weight.requires_grad:
                during.callback(weight.register_hook(partial(self._gradient, record, name)).remove)
        if "torch._dynamo" in sys.modules:
            during.enter_context(torch.compiler.set_stance("force_eager"))
        if self.has_operators:
            during.enter_context(self._mode)
            during.enter_context(_around_custom_backward(self._custom_backward))

    def _custom_backward(self, original: Callable[..., Any], node: Any, *gradients: Any) -> Any:
        """Autograd runs it without our mode. Its operators are calls like any others."""
        outer, self._backward_of = self._backward_of, type(node).__name__.removesuffix("Backward")
        try:
            with nullcontext() if self._is_noting() else self._mode:
                return original(node, *gradients)
        finally:
            self._backward_of = outer

    def _is_noting(self) -> bool:
        return torch.overrides._get_current_function_mode() is self._mode

    def _before(self, module: Any, args: Any) -> None:
        if (module is not self.network and self.record is None) or not self._is_ours():
            return
        # A checkpoint calls the network again during the backward pass.
        if module is self.network and not self._firsts and torch._C._current_graph_task_id() < 0:
            self.on_root()
            self.is_resting = False
        if record := self.record:
            self._firsts.append(torch._C._autograd._get_sequence_nr())
            self.safely(record.enter, module, args, sys._getframe())
            if self._is_noting() and _may_fuse(module):
                self._mode.__exit__(None, None, None)
                self._fused = module, self.safely(record.operands, args)

    def _after(self, module: Any, args: Any, result: Any) -> None:
        if self._fused and self._fused[0] is module:
            operands, self._fused = self._fused[1], None
            self._mode.__enter__()
            if record := self.record:
                self.safely(
                    self._add, record, type(module), operands, (), {}, result, self._firsts[-1]
                )
        if (record := self.record) and self._firsts and self._is_ours():
            first = self._firsts.pop()
            if call := self.safely(record.leave, module, result):
                self.safely(self._follow, record, call, result, first)

    def _is_ours(self) -> bool:
        if torch.compiler.is_compiling():
            return False
        return threading.get_ident() == self._thread or _is_autograds_thread()

    def _after_update(self, optimizer: Any, *_: Any) -> None:
        self.is_resting = False
        if record := self.record:
            self.safely(record.add_updates, type(optimizer).__name__, sys._getframe())

    def _gradient(self, record: StepRecord, name: str, gradient: Any) -> None:
        if record is self.record and gradient is not None:
            self.safely(record.add_gradient, name, gradient)

    def _note(self, function: Any, args: Any, kwargs: Any) -> Any:
        record = self.record
        if (
            not record
            or self.is_resting
            or _UNRECORDED.fullmatch(getattr(function, "__name__", ""))
        ):
            return function(*args, **kwargs)
        if self._pending:
            self.safely(self._add_awaited, record, (args, kwargs))
        if collective := collective_of(function, args, kwargs):
            operands = self.safely(record.operands, collective.read)
            work = function(*args, **kwargs)
            if self.record:
                self.safely(self._note_collective, record, collective, operands, work)
            return work
        operands, first = (
            self.safely(record.operands, (args, kwargs)),
            torch._C._autograd._get_sequence_nr(),
        )
        result = function(*args, **kwargs)
        if self.record:
            self.safely(self._add, record, function, operands, args, kwargs, result, first)
        return result

    def _note_collective(
        self, record: StepRecord, collective: Collective, operands: list[Value], work: Any
    ) -> None:
        """To wait for one in the background could block the job, so it is added on first use."""
        (kind, _, written, settings), lines = collective, source_lines(sys._getframe())

        def add() -> None:
            record.forget(written)
            if call := record.add(kind, operands, settings, written, None):
                call.lines = lines

        if hasattr(work, "is_completed"):
            self._pending.append(_Pending(work, self._memories(record, written), add))
        else:
            add()

    def _memories(self, record: StepRecord, held: Any) -> set[Hashable]:
        return {one.memory for one in map(self.identity, record.tensors(held)) if one}

    def _add_awaited(self, record: StepRecord, arguments: Any) -> None:
        used = self._memories(record, arguments)
        self._add_pending(lambda one: bool(one.memories & used))

    def _add_pending(self, has_ended: Callable[[_Pending], bool]) -> None:
        waiting, self._pending = self._pending, []
        for one in waiting:
            if has_ended(one):
                one.add()
            else:
                self._pending.append(one)

    def _add(
        self,
        record: StepRecord,
        function: Any,
        operands: Any,
        args: Any,
        kwargs: Any,
        result: Any,
        first: int,
    ) -> None:
        name, kind = names_of(function)
        result = args[0] if name == "__setitem__" else result
        is_written = (
            name == f"{kind}_" or name.startswith(("__i", "__set")) or kwargs.get("inplace")
        )
        if not is_written and args and _is_view(result, args[0]):
            return
        if is_written:
            record.forget(result)  # Writing through `data` changes no other view's version.
        settings = {**dict(enumerate(args)), **kwargs}
        # A checkpoint's backward pass runs its forward one again.
        backward_of = self._backward_of * (not torch.is_grad_enabled())
        invocation = invocation_of(function, args, kwargs) if operands else None
        frame = sys._getframe()
        if call := record.add(kind, operands, settings, result, frame, backward_of, invocation):
            self._follow(record, call, result, first)

    def _follow(self, record: StepRecord, call: Call, result: Any, first: int) -> None:
        """Hooks the nodes of autograd by which gradients enter and leave what a call has added."""

        def is_inside(node: Any) -> bool:
            return (
                node is not None and not hasattr(node, "variable") and node._sequence_nr() >= first
            )

        entries, exits = defaultdict(list), defaultdict(list)
        for slot, tensor in enumerate(record.tensors(result)):
            if is_inside(tensor.grad_fn):
                entries[tensor.grad_fn].append((slot, tensor.output_nr))
        waiting, seen, count = list(entries), set(entries), 0
        while waiting:
            for place, (following, _) in enumerate((node := waiting.pop()).next_functions):
                if is_inside(following):
                    waiting += [following] * (following not in seen)
                    seen.add(following)
                # A module's weights have their gradients as calls of their own.
                elif following is not None and not (call.is_module and _is_weight(following)):
                    exits[node].append((count, place))
                    count += 1
        for node in {*entries, *exits}:
            node.register_hook(partial(self._backward, record, call, entries[node], exits[node]))

    def _backward(
        self, record: StepRecord, call: Call, entries: Any, exits: Any, made: Any, given: Any
    ) -> None:
        if record is self.record:
            pairs = (
                [(slot, own[place]) for slot, place in places if own[place] is not None]
                for places, own in ((entries, given), (exits, made))
            )
            self.safely(record.backward, call, *pairs)


def _is_autograds_thread() -> bool:
    """An accelerator's backward pass runs on one, and a checkpoint calls its modules there."""
    return torch._C._current_graph_task_id() >= 0 and isinstance(
        threading.current_thread(),
        threading._DummyThread,  # Python has not started it.
    )


def _may_fuse(module: Any) -> bool:
    """For inference these have kernels of their own, which they do not use while any mode is on."""
    if not isinstance(module, _FUSING) or module.training:
        return False
    return not torch.is_grad_enabled() or not any(one.requires_grad for one in module.parameters())


@contextmanager
def _around_custom_backward(call: Callable[..., Any]) -> Iterator[None]:
    """`call(original, node, *gradients)` runs for the backward pass of each `autograd.Function`."""
    owner = torch.autograd.function.BackwardCFunction
    original = owner.apply
    owner.apply = lambda *given: call(original, *given)
    try:
        yield
    finally:
        owner.apply = original


def _is_view(result: Any, given: Any) -> bool:
    if not (isinstance(result, torch.Tensor) and isinstance(given, torch.Tensor)):
        return False
    return result is given or (
        result._base is not None and (result._base is given or result._base is given._base)
    )


def _is_weight(node: Any) -> bool:
    return isinstance(getattr(node, "variable", None), torch.nn.Parameter)
