"""Runs many submissions past the judge, on this machine or on a cluster."""
