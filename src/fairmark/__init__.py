"""An autograder for machine-learning coursework."""
