"""Finds code that students are given but cannot run, because a name that it uses went with the solution."""

import symtable
from collections.abc import Iterator

from ..course.layout import Assignment
from ..course.sources import flat_sources
from ..runtime.code import is_source


def lost_names(assignment: Assignment) -> Iterator[str]:
    blank, solved = (flat_sources(assignment, solved=each) for each in (False, True))
    for file in filter(is_source, assignment.rubric.student_files):
        given, whole = (symtable.symtable(s[file].decode("utf-8-sig"), file, "exec") for s in (blank, solved))
        for name in sorted(_used(given) & _defined(whole) - _defined(given)):
            yield f"{file} uses {name}, which only a solution region defines. Move one or the other."


def _defined(module: symtable.SymbolTable) -> set[str]:
    return {each.get_name() for each in module.get_symbols() if each.is_assigned() or each.is_imported()}


def _used(scope: symtable.SymbolTable) -> set[str]:
    own = {each.get_name() for each in scope.get_symbols() if each.is_global() and each.is_referenced()}
    return own.union(*map(_used, scope.get_children()))
