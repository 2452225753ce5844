"""What people read: marks.csv, each student's feedback and the class report."""
