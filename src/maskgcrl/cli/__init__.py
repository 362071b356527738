"""The `maskgcrl` command."""
