"""The marking desk: a local web app on the gradebook, for manual marks, reviews and appeals."""
