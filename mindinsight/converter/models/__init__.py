"""The kinds of model that are converted. Each becomes an ONNX model first."""
