"""Experiments: many runs of `maskgcrl train`, on this computer's cores or on a Dask cluster."""
