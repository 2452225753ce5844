"""Starts, meters and ends the confined processes in which students' code runs. This code is trusted."""
