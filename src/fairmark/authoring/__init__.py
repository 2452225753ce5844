"""What an author does before any student hands in: start an assignment, prove its checks, release it."""
