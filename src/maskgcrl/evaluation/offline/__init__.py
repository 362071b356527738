"""Detectors, rewards, policies and learners, run over bags."""
