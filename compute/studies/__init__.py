"""From options and study files to checked sweeps. The bundled studies lie here too."""
