"""The parts of the command `python -m compute.run`. Each loads its libraries only once it runs."""
