"""Tasks, the workers that run them, and the recorder that stores their rows."""
