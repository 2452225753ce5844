"""What marking produces, and how it is stored."""
