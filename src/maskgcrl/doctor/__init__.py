"""The checks of `maskgcrl doctor`: whether this computer and its devices can run a graph."""
