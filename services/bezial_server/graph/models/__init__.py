"""The pretrained models, run with ONNX Runtime."""
