"""From each LMS's messy download to its upload, with a group in the class."""

import zipfile

import pytest

from tests.files import rows_of, tarred, under, write, zipped

from .test_lms import DUE, PDF, expect_everywhere, finish, mess


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def test_canvas(command, here, work):
    grades = (
        "LastName,FirstName,ID,SIS Login ID,Section,Tally (41)\n"
        ",,,,,Manual Posting\n    Points Possible,,,,,15.00\n"
        "One,Sample,4501,s1,A,\nTwo,Sample,4502,s2,A,\nThree,Sample,4503,s3,A,\nFour,Sample,4504,s4,A,N/A\n"
    )
    groups = (
        "name,canvas_user_id,login_id,group_name\nOne,4501,s1,Team_1\nTwo,4502,s2,Team_1\nThree,4503,s3,\n"
    )
    files = {
        "team_1_LATE_4501_900001_2027_hw.zip": mess(work.right),
        "threesample_4503_900002_hw-1.zip": mess(work.wrong),
        "foursample_4504_900003_1_hw.tgz": tarred(work.right | PDF),
    }
    write(here, {"download.zip": zipped(files), "grades.csv": grades, "groups.csv": groups})
    write(here, {"times.csv": "login id,submitted\ns2,2027-03-26 09:00\n"})
    options = "--roster", "grades.csv", "--groups", "groups.csv", "--times", "times.csv"
    finish(command, here, {"4502": 5, "4503": 1, "4504": 0}, *DUE, *options)
    assert "Left out 4504 (Sample Four): the cell is N/A" in command(
        "export", "canvas", "out", "grades.csv", status=3
    )
    filled = grades.replace("s1,A,", "s1,A,13.5").replace("s2,A,", "s2,A,13.5").replace("s3,A,", "s3,A,8")
    assert (here / "out/exports/canvas.csv").read_text() == filled
    command("export", "canvas-feedback", "out")
    assert names_in(here / "out/exports/canvas-feedback.zip") == [
        "team_4501_900001_feedback.html",
        "threesample_4503_900002_feedback.html",
        "foursample_4504_900003_feedback.html",
    ]
    expect_everywhere(command, here, {"4501": "13.5", "4502": "13.5", "4503": "8"})


WORKSHEET = (
    "\ufeffIdentifiant,Nom complet,Adresse de courriel,Statut,Groupe,Note,Note maximale,"
    "La note peut être modifiée,"
    "Dernière modification (travail remis),Dernière modification (note)\n"
    'Participant7,Sample One,s1@example.org,Remis,R&D,,"15,00",Oui,"dimanche 28 mars 2027, 09:30",-\n'
    'Participant8,Sample Two,s2@example.org,Remis,Otters,,"15,00",Oui,"mercredi 24 mars 2027, 09:30",-\n'
    'Participant9,Sample Three,s3@example.org,Remis,R&D,,"15,00",Oui,"dimanche 28 mars 2027, 09:30",-\n'
    'Participant10,Sample Four,s4@example.org,Remis,Groupe par défaut,,"15,00",Non,'
    '"lundi 22 mars 2027, 09:30",-\n'
)


@pytest.mark.parametrize("roster", [(), ("--roster", "sheet.csv")], ids=["a row a group", "a row a member"])
def test_moodle_in_french(command, here, work, roster):
    files = {
        "Otters_7_assignsubmission_file/hw.zip": mess(work.wrong),
        "Ramp;D_30_assignsubmission_file/hw.zip": mess(work.right),
        "Groupe par défaut_assignsubmission_file/hw.zip": mess(work.right),
    }
    write(here, {"download.zip": zipped(files), "sheet.csv": WORKSHEET})
    marks = {"8": 1, "9": 5, "10": 2} if roster else {"7": 1, "30": 5, "Groupe par défaut": 2}
    finish(command, here, marks, *DUE, "--times", "sheet.csv", *roster)
    assert "this grade cannot be changed" in command("export", "moodle", "out", "sheet.csv", status=3)
    filled = WORKSHEET.replace("R&D,,", "R&D,10.5,").replace("Otters,,", "Otters,8,")
    assert (here / "out/exports/moodle.csv").read_text() == filled
    expect_everywhere(
        command, here, {"7": "10.5", "8": "8", "9": "10.5"} if roster else {"7": "8", "30": "10.5"}
    )
    if roster:
        assert "also a participant's" in command("export", "moodle-feedback", "out", status=3)
        assert names_in(here / "out/exports/moodle-feedback.zip") == [
            "Ramp;D_30_assignsubmission_file/feedback.html"
        ]


def test_blackboard_in_german(command, here, work):
    receipt = "Name: {}\nAufgabe: Tally_1\nÜbermittlungsdatum: {}. März 2027 09:00 Uhr MEZ\n\nDateien:\n{}"
    renamed = "\tUrsprünglicher Dateiname: meine Arbeit.zip\n\tDateiname: 9f3c1a7e\n"
    files = {
        "Tally_1_s_1@example.org_Versuch_2027-03-24-09-00-00.txt": receipt.format(
            "Eins (s_1@example.org)", 24, renamed
        ),
        "9f3c1a7e": mess(work.wrong),
        "Tally_1_Gruppe 2_Versuch_2027-03-20-09-00-00_hw.zip": mess(work.wrong),
        "Tally_1_Gruppe 2_Versuch_2027-03-26-09-00-00_hw.zip": mess(work.right),
        "Tally_1_Gruppe 2_Versuch_2027-03-26-09-00-00.txt": receipt.format("Gruppe 2", 26, ""),
    }
    rows = [
        [
            "Nachname",
            "Vorname",
            "Benutzername",
            "Gesamt [Total Pts: up to 15 Score] |1",
            "Tally [Pkte: 15 Wert] |77",
        ],
        *(
            [name, "Müster", user, "", "Benotung erforderlich"]
            for name, user in [("Eins", "s_1@example.org"), ("Zwei", "s2"), ("Drei", "s3")]
        ),
    ]
    sheet = "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows)
    write(here, {"download.zip": zipped(files), "gc.xls": sheet.encode("utf-16")})
    write(here, {"groups.csv": "Group;Username\nGruppe 2;s2\nGruppe 2;s3\n"})
    finish(command, here, {"s_1@example.org": 3, "s3": 5}, *DUE, "--groups", "groups.csv")
    command("export", "blackboard", "out", "gc.xls")
    for mark in "10", "13.5", "13.5":
        sheet = sheet.replace("Benotung erforderlich", mark, 1)
    assert (here / "out/exports/blackboard.xls").read_bytes() == sheet.encode("utf-16")
    expect_everywhere(command, here, {"s2": "13.5", "s3": "13.5"})


BRIGHTSPACE = (
    "OrgDefinedId,Last Name,First Name,Tally Points Grade <Numeric MaxPoints:15 Weight:10>,"
    "End-of-Line Indicator\n"
    "#41002,One - Uno,Sample,,#\n#002,Two,Sample,,#\n#003,Three,Sample,,#\n#004,Four,Sample,,#\n"
)


def test_brightspace(command, here, work):
    files = {
        "41001-7300 - Sample One - Uno - Mar 9, 2027 915 AM/hw.zip": mess(work.wrong),
        "41001-7300 - Sample One - Uno - Mar 25, 2027 115 PM/hw.zip": mess(work.right),
        "41002-7300 - Group 1 - Mar 25, 2027 1104 PM - hw.zip": mess(work.wrong),
        "index.html": "<html></html>",
    }
    write(here, {"download.zip": zipped(files), "grades.csv": BRIGHTSPACE})
    write(here, {"groups.csv": "OrgDefinedId,Group\n2,Group 1\n3,Group 1\n"})
    finish(command, here, {"41001": 5, "002": 3}, *DUE, "--roster", "grades.csv", "--groups", "groups.csv")
    assert "Handed nothing in (1): 004" in command("export", "brightspace", "out", "grades.csv")
    filled = BRIGHTSPACE.replace("Sample,,", "Sample,15,", 1).replace("Sample,,", "Sample,9,", 2)
    assert (here / "out/exports/brightspace.csv").read_text() == filled
    expect_everywhere(command, here, {"41001": "15", "002": "9", "003": "9"})


def test_gradescope(command, here, work):
    metadata = (
        "submission_1:\n  :submitters:\n  - :sid: '002'\n  - :sid: '003'\n"
        "  :created_at: 2027-03-26 09:00:00 Z\n"
        "submission_2:\n  :submitters:\n  - :sid: '004'\n  :created_at: 2027-03-20 09:00:00 Z\n"
    )
    files = {"submission_1/hw.zip": mess(work.right), "submission_metadata.yml": metadata}
    files |= under("submission_2/src/", work.wrong | PDF)
    write(here, {"download.zip": zipped(under("assignment_1_export/", files)), "grades.csv": BRIGHTSPACE})
    finish(command, here, {"003": 5, "004": 0}, *DUE)
    command("export", "brightspace", "out", "grades.csv")
    marks = [
        list(row.values())[3]
        for row in rows_of(here / "out/exports/brightspace.csv", "OrgDefinedId").values()
    ]
    assert marks == ["", "13.5", "13.5", "7"]


def scoring(tenths):
    return {"counts.py": f"SCORE = {tenths}", "scaling.py": "", "longest.py": ""}


def totals(here):
    return {
        student: (row["status"], row["total"]) for student, row in rows_of(here / "out/marks.csv").items()
    }


def test_namesakes_are_refused_until_a_sheet_maps_their_ids(scored, command, here):
    for number in 1, 2:
        write(here / f"class/4100{number}-1 - Sam Ple - Mar 9, 2027 915 AM", scoring(number))
    grades = BRIGHTSPACE.partition("\n")[0] + "\n#a,Ple,Sam,,#\n#b,Ple,Sam,,#\n"
    write(here, {"grades.csv": grades, "ids.csv": "number,OrgDefinedId\n41001,b\n41002,a\n"})
    mark, export = ("mark", "tally", "class", "--out", "out"), ("export", "brightspace", "out", "grades.csv")
    assert "more than one student is called 'Sam Ple'" in command(*mark, "--roster", "grades.csv", status=1)
    command(*mark)
    assert "has the same name" in command(*export, "--checks-only", "--scale", status=3)
    command(*export, "--checks-only", "--scale", "--ids", "ids.csv")
    assert (here / "out/exports/brightspace.csv").read_text().endswith("#a,Ple,Sam,3,#\n#b,Ple,Sam,1.5,#\n")
    command(*mark, "--roster", "grades.csv", "--ids", "ids.csv")
    assert totals(here) == {"41001": ("marked", "1"), "41002": ("marked", "2")}


def test_a_group_is_never_taken_for_the_participant_with_its_number(scored, command, here):
    write(here / "class", under("Lynxes_7_assignsubmission_file/", scoring(3)))
    write(here / "class", under("Otters_9_assignsubmission_file/", scoring(6)))
    write(here, {"sheet.csv": WORKSHEET})
    export = "export", "moodle", "out", "sheet.csv", "--checks-only", "--scale"
    for options in (), ("--roster", "sheet.csv"):
        command("mark", "tally", "class", "--out", "out", *options)
        assert "(Lynxes): the sheet has no row" in command(*export, status=3)
        assert (here / "out/exports/moodle.csv").read_text() == WORKSHEET.replace("Otters,,", "Otters,9,")
    assert [totals(here)[each] for each in ("7", "group 7", "8")] == [
        ("missing", ""),
        ("review", "3"),
        ("marked", "6"),
    ]


def test_an_extension_for_a_group_or_for_one_member(scored, command, here):
    write(here / "class", under("Ramp;D_8_assignsubmission_file/", scoring(10)))
    write(here / "class", under("Otters_7_assignsubmission_file/", scoring(10)))
    mark = (
        "mark",
        "tally",
        "class",
        "--out",
        "out",
        *DUE,
        "--times",
        "sheet.csv",
        "--extensions",
        "longer.csv",
    )
    write(here, {"sheet.csv": WORKSHEET, "longer.csv": "student,days\n7,3\n"})
    assert "row 2: '7' is one member of R&D" in command(*mark, status=1)
    assert "id of a student and of a group" in command(*mark, "--roster", "sheet.csv", status=1)
    write(here, {"longer.csv": "email,days\ns1@example.org,3\n"})
    command(*mark, "--roster", "sheet.csv")
    assert [totals(here)[each] for each in "79"] == [("marked", "10"), ("review", "7")]
    write(here, {"longer.csv": "group,days\nR&D,3\n"})
    command(*mark)
    assert [totals(here)[each] for each in "79"] == [("marked", "10")] * 2


def test_a_tutorial_group_on_the_roster_shares_no_work(scored, command, here):
    write(here / "class", under("a/", scoring(10)) | under("b/", scoring(5)))
    write(here, {"roster.csv": "student,group\na,A\nb,A\nc,A\n"})
    command("mark", "tally", "class", "--out", "out", "--roster", "roster.csv")
    assert totals(here) == {"a": ("marked", "10"), "b": ("marked", "5"), "c": ("missing", "")}
    command("mark", "tally", "class", "--out", "out", "--groups", "roster.csv")
    assert [status for status, _ in totals(here).values()] == ["review"] * 3


def test_a_draft_is_for_a_person(scored, command, here):
    write(here / "class/Sample One_21_assignsubmission_file", scoring(10))
    write(
        here,
        {
            "sheet.csv": "Identifier,Full name,Status,Grade\n"
            "Participant 21,Sample One,Draft (not submitted),\n"
        },
    )
    assert "is a draft" in command("mark", "tally", "class", "--out", "out", "--roster", "sheet.csv")


def test_one_lms_s_numbers_are_never_read_as_another_s(scored, command, here):
    write(here / "class/Sample One_11_assignsubmission_file", scoring(10))
    write(here, {"grades.csv": "Student,ID,SIS User ID,Section,Tally (1)\nA,11,x,S,\nB,12,y,S,\n"})
    write(here, {"ids.csv": "participant,SIS User ID\n11,y\n", "other/ann_11_900_counts.py": ""})
    command("mark", "tally", "class", "--out", "out")
    export = "export", "canvas", "out", "grades.csv", "--checks-only"
    assert "came from a Moodle download" in command(*export, status=1)
    command(*export, "--ids", "ids.csv")
    assert (here / "out/exports/canvas.csv").read_text().endswith("A,11,x,S,\nB,12,y,S,10\n")
    assert "has the ids of Canvas" in command("mark", "tally", "other", "--out", "out", status=1)
