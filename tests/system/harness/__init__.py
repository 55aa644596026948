"""Runs the built programs under Wine, for the system tests, the benchmark and scripts/run."""
