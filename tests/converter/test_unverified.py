"""`mindconverter --check` passes only if it compared numbers."""

import onnx

from tests.converter.test_command import COMMAND
from tests.support.processes import run

ALWAYS_NAN = """
<ir_version: 8, opset_import: ["" : 13]>
net (float[4] x) => (float[4] y) {
    zero = Sub(x, x)
    y = Div(zero, zero)
}
"""


def test_a_source_without_a_finite_result(tmp_path):
    onnx.save(onnx.parser.parse_model(ALWAYS_NAN), tmp_path / "net.onnx")
    convert = "--model_file", "net.onnx"
    assert run(*convert, command=COMMAND, cwd=tmp_path).returncode == 0
    result = run(*convert, "--check", "output/net.py", command=COMMAND, cwd=tmp_path)
    assert (result.returncode, "gives no finite number" in result.stderr) == (1, True)
