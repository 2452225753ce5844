"""Sample gradebooks, built without marking anything."""

import random
from fractions import Fraction

from fairmark.gradebook.store import stems
from fairmark.gradebook.totals import Grade, Gradebook
from fairmark.runtime.result import CheckResult, Result, TaskResult, rounded
from fairmark.runtime.rubric import ManualItem, Task

TASKS = [Task("1", "Count words", 5), Task("2", "ScaledCountsMatrix.normalise_each_row", 10)]
QUESTION = ManualItem("Q1", "Explain task 2", 5)
HOSTILE = "=1+1 <script>document.title='ran'</script><img src=x> \"'&]]> \x1b[2J\x00"
FAILURES = [
    {
        "outcome": "failed",
        "message": "the result['the'] is 1, but 2 was expected.",
        "tried": "count_words('The cat, the hat')",
        "hint": "Upper and lower case are the same word.",
    },
    {
        "outcome": "failed",
        "message": "Your code raised KeyError: 'cat'",
        "tried": "count_words('cat')",
        "where": "counts.py, line 9, in count_words\n    counts[word] += 1",
        "output": "counting...\n",
    },
    {"outcome": "timeout", "message": "It used more than 10 s of CPU."},
    {"outcome": "not_attempted", "message": "count_words raised NotImplementedError."},
]


def check(id, task="1", outcome="passed", max_marks=1.0, **fields):
    marks = {"passed": max_marks, "error": None}.get(outcome, 0.0)
    fields = {"title": f"It handles {id}", "marks": marks} | fields
    return CheckResult(id=id, task=task, outcome=outcome, max_marks=max_marks, **fields)


def graded(student, checks=None, tasks=TASKS, **fields):
    """A grade whose totals follow from its checks; by default, full marks."""
    if checks is None:
        checks = [check(f"task {task.id}", task.id, max_marks=task.marks) for task in tasks]

    def total(some):
        marks = [each.marks for each in some]
        return None if None in marks or not marks else rounded(sum(map(Fraction, marks)))

    marks = {task.id: total([each for each in checks if each.task == task.id]) for task in tasks}
    status = "missing" if not checks else "error" if total(checks) is None else "marked"
    standing = {"status": status, "total": total(checks), "max": sum(task.marks for task in tasks)}
    parts = [
        TaskResult(id=t.id, title=t.title, marks=marks[t.id], max_marks=t.marks, exact=None) for t in tasks
    ]
    result = Result(student=student, checks=checks, tasks=parts if checks else [], **standing)
    fields = standing | {"stem": stems([student])[student], "task_marks": marks} | fields
    return Grade(student=student, load_result=lambda: result, automatic=result.total, **fields)


def book_of(*grades, **fields):
    fields = {"assignment": "tally", "title": "Tally", "data": "sample", "tasks": TASKS} | fields
    return Gradebook(grades=list(grades), **fields)


def sample_class(size, tasks=TASKS, checks_per_task=5):
    """Students of every level, with an error, a review and an absence among each fifty."""
    rng, grades = random.Random(0), []
    for n in range(size):
        skill, checks = rng.betavariate(5, 2), []
        for task in tasks:
            for k in range(checks_per_task):
                how = {} if rng.random() < skill else rng.choice(FAILURES)
                how = {"outcome": "error"} if n % 50 == 2 and not checks else how
                share = task.marks / checks_per_task
                checks.append(check(f"case {task.id}.{k}", task.id, max_marks=share, hidden=k % 5 > 2, **how))
        fields = {"name": f"Sample Student {n}"}
        if n % 50 == 2:
            fields["reviews"] = ["The check case 1.0 went wrong: FileNotFoundError"]
        if n % 50 == 3:
            fields |= {"status": "review", "reviews": ["counts.py does slow work when it is imported."]}
        grades.append(graded(f"{n:05}", [] if n % 50 == 4 else checks, tasks, **fields))
    return book_of(*grades, tasks=tasks)
