"""Reading, cleaning and encoding parallel text."""
