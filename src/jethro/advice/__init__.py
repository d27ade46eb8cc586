"""Statistical advice to a neural decoder (Wang et al. 2017)."""
