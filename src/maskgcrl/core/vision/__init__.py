"""Camera models and images."""
