"""Times single ops on large tensors in graphrun and in TensorFlow."""
