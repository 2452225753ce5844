"""Gradescope's export: a folder for each submission, and one file that says whose they are."""

from collections import defaultdict
from typing import Any

import msgspec

from ..cells import parse_time
from ..runtime.errors import UserError
from . import limits
from .attempts import Attempt, Sorted
from .limits import Refused
from .tree import Node, clean

METADATA = "submission_metadata.yml"


class _Person(msgspec.Struct, rename=lambda name: f":{name}"):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Record(msgspec.Struct, rename=lambda name: f":{name}"):
    submitters: list[_Person] = []
    created_at: str = ""


def gradescope(nodes: list[Node]) -> Sorted | None:
    """Each member of a group gets an attempt of their own, with the group's files."""
    by_name = {node.name: node for node in nodes}
    if METADATA not in by_name:
        return None
    attempts = []
    for key, record in _read(by_name.pop(METADATA)).items():
        node = by_name.pop(key, None)
        for person in record.submitters or [_Person()]:
            email = clean(person.email).strip()
            student = clean(person.sid).strip() or email or clean(key)
            attempt = Attempt(student, [node] if node else [], clean(person.name), clean(key), email=email)
            attempt.group = attempt.label if record.submitters[1:] else ""
            if not record.submitters:
                attempt.reviews.append(f"{METADATA} does not say who handed in {attempt.label}.")
            if not node:
                attempt.reviews.append(f"{METADATA} lists {attempt.label}, but the export does not hold it.")
            try:
                attempt.submitted = parse_time(record.created_at, None)
                attempt.order = (attempt.submitted.timestamp(),)
            except ValueError:
                attempt.reviews.append(f"{METADATA} gives no readable time for {attempt.label}.")
            attempts.append(attempt)
    _separate_shared_ids(attempts)
    return Sorted("gradescope", attempts, list(by_name.values()))


def _read(node: Node) -> dict[str, _Record]:
    import yaml

    loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all text, so an id keeps its leading zeros
    try:
        table = yaml.load(node.read(limits.megabytes(limits.UNPACKED_BYTES, "it takes")), loader)
        return msgspec.convert(table, dict[str, _Record])
    except (Refused, yaml.YAMLError, msgspec.ValidationError) as error:
        why = clean(" ".join(str(error).split()))
        raise UserError(f"{METADATA} cannot be read ({why}); export the submissions again") from None


def _separate_shared_ids(attempts: list[Attempt]) -> None:
    """Students type their own ids, so two people can give the same one."""
    emails = defaultdict(set)
    for attempt in attempts:
        emails[attempt.student].add(attempt.email.casefold())
    for attempt in attempts:
        if attempt.email and len(emails[attempt.student] - {""}) > 1:
            attempt.reviews.append(f"Someone else also has the id {attempt.student}, so the email is used.")
            attempt.student = attempt.email
