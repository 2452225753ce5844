"""What a course is made of: its folders, rubrics, data sets and seed."""
