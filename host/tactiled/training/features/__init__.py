"""Ways to describe a frame. Each is written once, as ONNX operators, and run as such in training too."""
