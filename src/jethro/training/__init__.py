"""The model folder, its stages, the systems and the time plan."""
