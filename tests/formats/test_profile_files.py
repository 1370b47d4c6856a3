"""Formats of which there is no real file at hand, and files as people save them."""

import codecs
import gzip
import json

import pytest

import mindinsight as mi
from mindinsight.formats import text_files
from mindinsight.formats.profiles import json_stream
from tests.support.traces import US, Trace, by_name, messages, opened, training, write_files


def test_a_plain_chrome_trace(tmp_path):
    def event(phase, name, time, **more):
        return {"ph": phase, "name": name, "pid": 1, "tid": 2, "ts": time, **more}

    events = [
        event("B", "outer", 0),
        event("B", "inner", 2),
        event("E", "inner", 5),
        event("E", "outer", 10),
        event("b", "fetch", 1, id="0x1", cat="net"),
        event("e", "fetch", 8, id="0x1", cat="net"),
        event("E", "stray", 11),
        event("B", "endless", 12),
        event("O", "object", 3),
        event("X", "timeless", None),
    ]
    profile = opened(tmp_path, json.dumps(events).encode())
    assert profile.format == "Chrome trace"
    assert {one.name: one.self_ns / US for one in profile.operators()} == {"outer": 7, "inner": 3}
    assert by_name(profile.during(0, 10 * US))["fetch"].total_ns == 7 * US
    assert sorted(one.message for one in profile.diagnostics) == [
        "1 event was skipped for a missing or impossible time.",
        "1 event was skipped for a phase that has no view. It is 'O'.",
        "1 event was skipped for ending what never began.",
        "1 event was skipped for never ending.",
    ]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text,
        lambda text: text.decode().encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
        lambda text: gzip.compress(text[:999]) + gzip.compress(text[999:]),
    ],
    ids=["BOM", "UTF-16", "CRLF", "sorted keys", "two gzip members"],
)
@pytest.mark.parametrize("piece", [300, 1 << 20])
def test_a_trace_however_it_was_saved_and_is_cut(tmp_path, monkeypatch, save, piece):
    trace = training().range('a name with }, {"ph": "X"} in it', 1, 1)
    expected = trace.open(tmp_path)
    monkeypatch.setattr(text_files, "_PIECE", piece)
    profile = opened(tmp_path, save(trace.text()), "any name.json")
    assert (profile.steps(), profile.operators()) == (expected.steps(), expected.operators())
    assert (profile.diagnostics, profile.memory().capacity_bytes) == ([], 16 * 10**9)


def test_an_endless_event_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "MOST_EVENT_BYTES", 1 << 20)
    text = Trace().operator("first", 0, 1).operator("x" * (4 << 20), 2, 1).text()
    profile = opened(tmp_path, gzip.compress(text), "trace.json.gz")
    assert [one.name for one in profile.operators()] == ["first"]
    assert "1 MiB of it hold no whole event" in messages(profile)


def test_a_document_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text_files, "MOST_DOCUMENT_BYTES", 1 << 20)
    with pytest.raises(mi.FormatError, match="larger than 1 MiB"):
        opened(tmp_path, gzip.compress(b"[" + b"[-1, 1, 512, 0]," * 200_000), "timeline.gz")


KERNELS = [
    ["Name", "Type", "Accelerator Core", "Start Time(us)", "Duration(us)", "Input Shapes"],
    ["MatMul1", "MatMul", "AI_CORE", "1736000000000000.5\t", "10.25", '"""8,4;4,2"""'],
    ["Index2", "Index", "AI_CPU", "1736000000000020.5\t", "4.5", "N/A"],
]


def table(separator=",", ending="\n", point="."):
    rows = [[cell.replace(".", point) for cell in row] for row in KERNELS]
    return "".join(separator.join(row) + ending for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        table().encode(),
        table(ending="\r\n").encode("utf-8-sig"),
        table(";", point=",").encode(),
        table()
        .replace("\t", "")
        .replace(",", "\t")
        .replace("8\t4;4\t2", "8,4;4,2")
        .encode("utf-16"),
        f"Kernels of Tuesday\n\n{table()}\n\n".encode(),
    ],
    ids=["plain", "BOM and CRLF", "decimal comma", "tabs in UTF-16", "title"],
)
def test_a_table_as_people_save_it(tmp_path, content):
    profile = opened(tmp_path, content, "kernel_details.csv")
    assert [
        (one.name, one.unit, one.shapes, one.total_ns) for one in profile.operators("shape")
    ] == [
        ("MatMul1", "AI Core", "[8, 4], [4, 2]", 10_250),
        ("Index2", "AI CPU", "", 4500),
    ]
    assert (profile.steps()[0].duration_ns, profile.diagnostics) == (24_500, [])


@pytest.mark.parametrize("number", ['"1,234.5"', "1.234,5", "1\xa0234,5"])
def test_thousands_and_a_row_of_totals(tmp_path, number):
    rows = ["op_type;total_time", f"MatMul;{number}", f"Total;{number}"]
    profile = opened(tmp_path, "\n".join(rows).encode(), "aicore_intermediate_0_type.csv")
    assert [(one.name, one.total_ns) for one in profile.operators("type")] == [("MatMul", 1234.5e6)]
    assert messages(profile) == "1 row was skipped. It is line 3: it adds up the others."


def test_numbers_that_another_program_rewrote(tmp_path):
    trace = Trace().call("aten::mm", "gemm", 0, 2, 5, [[8.0, 4.0]])
    trace.events[-1]["args"]["correlation"] = "1"
    [operator] = trace.open(tmp_path).operators("shape")
    assert (operator.shapes, operator.device_self_ns) == ("[8, 4]", 5 * US)


def test_a_bad_file_costs_only_itself(tmp_path):
    rows = table() + "Broken,Add,AI_CORE,soon,1,N/A\n"
    write_files(tmp_path, kernel_details_csv=rows, memory_record_csv="what,is\nthis,then\n")
    profile = mi.open_profile(tmp_path)
    assert len(profile.kernels()) == 2
    assert [(one.file.rpartition("/")[2], one.message) for one in profile.diagnostics] == [
        ("kernel_details.csv", "1 row was skipped. It is line 4: 'soon' is no time."),
        ("memory_record.csv", "The file cannot be read: it has no column 'Total Reserved(MB)'."),
    ]


def test_mindspore_on_a_gpu(tmp_path):
    write_files(
        tmp_path,
        gpu_op_execute_timestamp_0_txt="Default/net/MatMul-op1;GpuOps;1000,30 101000,30\n"
        "Default/net/ReLU-op2;GpuOps;40000,10 140000,10\n",
        activity_execute_timestamp_0_txt="volta_sgemm;7;5000;20\nrelu;7;42000;4\n"
        "volta_sgemm;7;105000;20\nrelu;7;142000;4\n",
        gpu_framework_0_txt="MatMul;MatMul-op1;1;input_1:(8,4);input_2:(4,2)\n" * 2,
    )
    profile = mi.open_profile(tmp_path)
    assert (profile.format, profile.platform) == ("MindSpore", "CUDA")
    assert [one.compute_ns for one in profile.steps()] == [24 * US] * 2
    product = profile.operators("shape")[0]
    assert (product.type, product.shapes, product.device_self_ns) == (
        "MatMul",
        "[8, 4], [4, 2]",
        40 * US,
    )
    assert profile.kernels()[0].operators == ["Default/net/MatMul-op1"]


def test_mindspores_sums_without_a_timeline(tmp_path):
    write_files(
        tmp_path,
        gpu_op_detail_info_0_csv="op_side,op_full_name,op_occurrences,op_total_time(us),"
        "cuda_activity_cost_time(us)\nDevice,Default/MatMul-op1,2,60,40\n",
        gpu_activity_data_0_csv="name,occurrences,total_duration(us)\nvolta_sgemm,2,40\n",
        aicpu_intermediate_1_csv="serial_number,op_type,total_time\n1,Mine,0.5\n2,Mine,0.25\n",
    )
    gpu, ascend = mi.open_profiles(tmp_path)
    [operator], [kernel], [custom] = gpu.operators(), gpu.kernels(), ascend.operators("type")
    assert (operator.count, operator.host_total_ns, kernel.total_ns) == (2, 60 * US, 40 * US)
    assert (custom.name, custom.unit, custom.count, custom.total_ns) == (
        "Mine",
        "AI CPU",
        2,
        750 * US,
    )


def test_mindspores_plan_of_memory_and_its_host_stages(tmp_path):
    a, b = {"tensor_name": "a", "size": 1}, {"tensor_name": "b", "size": 2}
    plan = {"0": {"lines": [1, 3, 2], "breakdowns": [[a], [a, b], [b]]}}
    stages = "tid,module_name,event,stage,start_end,time_stamp(us)\n"
    stages += "1,Kernel,Launch,Run,0,100\n1,Kernel,Launch,Run,1,130\n"
    write_files(tmp_path, memory_usage_details_0_json=json.dumps(plan), host_info_0_csv=stages)
    profile = mi.open_profile(tmp_path)
    memory, [stage] = profile.memory(), profile.input_pipeline().host_stages
    assert (memory.is_ordered, memory.peak_ns, memory.peak_bytes) == (True, 1, 3 * 2**30)
    assert [one.name for one in memory.alive] == ["b", "a"]
    assert (stage.name, stage.total_ns) == ("Kernel::Launch::Run", 30 * US)


@pytest.mark.parametrize(
    ("fills", "bottleneck"),
    [
        ((0, 1, 15), "Map 1"),
        ((0, 0, 1), "Generator 2"),
        ((1, 16, 16), "Batch 0"),
        ((15, 15, 2), None),
    ],
)
def test_the_bottleneck_is_where_the_queues_run_dry(tmp_path, fills, bottleneck):
    profile = pipeline_of(tmp_path, ("BatchOp", "MapOp", "GeneratorOp"), fills)
    assert profile.input_pipeline().bottleneck == bottleneck


def test_one_of_several_maps_is_counted_from_the_source(tmp_path):
    profile = pipeline_of(tmp_path, ("BatchOp", "MapOp", "MapOp", "GeneratorOp"), (0, 0, 0, 15))
    assert "Map 2 (from the source, number 1 of the 2 Map stages)" in profile.findings()[0].message


def pipeline_of(folder, names, fills):
    operators = [
        {
            "op_id": number,
            "op_type": name,
            "children": [number + 1] * (number + 1 < len(names)),
            "metrics": {"output_queue": {"length": 16, "size": [fill] * 5}},
        }
        for number, (name, fill) in enumerate(zip(names, fills))
    ]
    write_files(folder, pipeline_profiling_0_json=json.dumps({"op_info": operators}))
    return mi.open_profile(folder)


def test_other_programs_files_are_no_profiles(tmp_path):
    write_files(tmp_path, config_json='{"name": "x"}', dataset_csv="a,b\n1,2\n", data_json="[1, 2]")
    with pytest.raises(mi.NotFoundError, match=r"There is no profile in .* Looked for Chrome"):
        mi.open_profiles(tmp_path)


def test_a_broken_profile_beside_the_opened_one_is_told(tmp_path):
    write_files(tmp_path, good_json=json.dumps([{"ph": "X", "name": "a", "ts": 0, "dur": 5}]))
    (tmp_path / "report.nsys-rep").write_bytes(b"NVIDIA")
    with pytest.warns(UserWarning, match=r"report\.nsys-rep"):
        assert mi.open_profile(tmp_path).name == "good.json"


def test_a_report_that_was_not_exported(tmp_path):
    with pytest.raises(mi.FormatError, match=r"nsys export --type sqlite \S+report\.nsys-rep"):
        opened(tmp_path, b"NVIDIA", "report.nsys-rep")
