"""What other programs take: an LMS's upload files, and JUnit XML."""
