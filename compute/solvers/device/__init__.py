"""The summary of many graphs at once, on a JAX or PyTorch device."""
