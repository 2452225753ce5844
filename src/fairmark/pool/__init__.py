"""Takes submissions and gives results, on this machine or on a cluster."""
