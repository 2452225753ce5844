"""Telling a group's submission from a person's, since an LMS may give both the same number."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from ..gradebook.records import SubmissionRecord
from .directory import name_key
from .roster import Person
from .worksheet import letters


class Submitters:
    """The latest submission of each student or group, found from what a sheet says of a person."""

    def __init__(self, submissions: Mapping[str, SubmissionRecord]) -> None:
        self.submissions = submissions
        self.by_name: dict[str, list[SubmissionRecord]] = defaultdict(list)
        for each in submissions.values():
            self.by_name[letters(each.name or each.submitter)].append(each)
        self.by_name.pop("", None)
        names = Counter(each.name for each in submissions.values() if each.source == "moodle")
        is_blind = len(names) == 1 and names.total() > 1  # it is `Participant`, in the site's language
        self._no_names = {"Participant", "", *(names if is_blind else ())}
        self._groups: set[str] = set()

    @property
    def names(self) -> list[str]:
        return list(self.by_name)

    def learn_groups(self, people: Iterable[Person]) -> None:
        """Call it with a sheet's people before asking about them."""
        people = list(people)
        for person in people:  # a folder named by a student's id is not that of a tutorial group so named
            if (own := self.own(person)) and not own.name and own.source != "moodle":
                self.by_name.pop(letters(own.submitter), None)
        self._groups |= {each.submitter for person in people if (each := self.named(person.group))}

    def named(self, group: str) -> SubmissionRecord | None:
        """The submission under this group's name. Of two names that look alike, only an exact one counts."""
        found = self.by_name.get(letters(group), [])
        found = [each for each in found if group in (each.name, each.submitter)] if found[1:] else found
        return found[0] if len(found) == 1 else None

    def own(self, person: Person) -> SubmissionRecord | None:
        """The submission under this person's own id."""
        found = self.submissions.get(person.student) if person.is_known else None
        if found is None or found.source != "moodle":
            return found
        if found.submitter in self._groups:
            return None
        name, group = letters(found.name), letters(person.group)
        if found.name in self._no_names or not (person.name or group):
            return found
        if group:  # before Moodle 4.1, each member has a folder, named `<group>-<full name>`
            is_member = name.startswith(group) and name != group
            return found if is_member or name_key(found.name) == name_key(person.name) else None
        is_named = name.endswith(letters(person.name)) or {*name_key(person.name)} & {*name_key(found.name)}
        return found if is_named else None

    def of(self, person: Person) -> SubmissionRecord | None:
        return self.named(person.group) or self.own(person)
