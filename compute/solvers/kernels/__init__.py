"""The numerical kernels of the CPU path. They know arrays, and nothing of models or stores."""
