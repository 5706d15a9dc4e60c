import csv
import io
import zipfile

import pytest

from verify.grade import run


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_bad_files_go_to_review_and_the_rest_are_marked(course):
    secret = course.write("secret.tex", course.proof)
    course.write("class/good.md", course.right.replace("\n", "\r\n"))
    course.write("class/=1+1.md", course.half)
    course.write("class/empty.md", "")
    course.write("class/scan.pdf", b"%PDF-1.7")
    course.write("class/bare.md", course.proof)
    course.write("class/loop.tex", r"\def\a{\a\a}\section*{Problem 1}\a")
    course.write("class/reads.tex", rf"\section*{{Problem 1}}\input{{{secret}}}")
    course.write("class/page.md", "## Problem 1\n$$\\text{<script>x</script>} \\what = 1$$\n")
    course.write("class/twice.md", course.right)
    course.write("class/twice.tex", "\\section*{Problem 2}\nDefine $x = 3$.")
    course.write("class/more.zip", zipped({"../../escape.md": course.right, "bomb.md": " " * 30_000_000}))
    marks = course.grade(course.folder / "class")
    reasons = {student: " ".join(item["reasons"]) for student, item in marks.items()}
    assert [marks[name]["score"] for name in ("good", "escape", "=1+1", "reads")] == [10, 10, 4, 0]
    assert {student for student, item in marks.items() if not item["needs_review"]} == {"good", "escape", "=1+1"}
    expected = {"empty": "empty", "scan": "PDF", "bare": "heading", "loop": "macro", "reads": "not opened"}
    for student, word in {**expected, "twice": "2 files", "bomb": "larger"}.items():
        assert word in reasons[student]
    assert [item["score"] for item in course.printed["submissions"] if item["student"] == "twice"] == [10, 0]
    assert not list(course.folder.parent.rglob("escape.md"))
    assert "'=1+1" in [row[0] for row in csv.reader((course.out / "marks.csv").open())]
    assert not any("<script" in page.read_text(encoding="utf-8") for page in course.out.rglob("*.html"))


def test_feedback_and_the_review_queue(course):
    course.write("class/slip.md", "## Problem 1\n$$0 \\le (a - b)^2 = a^2 - ab + b^2$$\n$$ab \\le a^2 + b^2$$\n")
    for name in ("ann", "bob", "cat"):
        course.write(f"class/{name}.md", f"{name}\n\n## Problem 1\n$$\\odd{{a}} \\le b$$\n")
    assert course.grade(course.folder / "class")["slip"]["score"] == 4
    page = (course.out / "feedback/slip.html").read_text(encoding="utf-8")
    assert "first wrong line is line 2" in page and "Left side" in page and "secret" not in page
    overview = (course.out / "index.html").read_text(encoding="utf-8")
    assert overview.count("was not understood") == 1 and "3 &times;" in overview
    course.grade(course.folder / "class", "--show-solutions")
    assert "secret" in (course.out / "feedback/slip.html").read_text(encoding="utf-8")


def test_an_override_survives_a_regrade_and_is_flagged_when_the_file_changes(course):
    ann, bob = course.write("ann.md", course.half), course.write("bob.md", course.half)
    course.grade(ann, bob)
    assert course.run("override", course.out, "ann", "--problem", "1", "--score", "9").exit_code == 2
    assert "ann: 4 -> 7" in course.run("override", course.out, "ann", "--problem", "1", "--score", "3").stdout
    recorded = (course.out / "overrides.toml").read_bytes()
    bob.write_text(course.right)
    marks = course.grade(ann, bob)
    assert (marks["ann"]["score"], marks["ann"]["needs_review"]) == (7, False)
    assert course.printed["moved"] == ["bob: 4 -> 10 (Problem 1: 0 -> 6)"]
    ann.write_text(course.right)
    assert "has changed" in course.grade(ann)["ann"]["reasons"][0]
    assert (course.out / "overrides.toml").read_bytes() == recorded
    assert "bob,bob.md,6,4,10" in (course.out / "marks.csv").read_text()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("version = 2", "version 2"),
        ("[[override]]\nstudent = 'a'", "version = 1"),
        ("version = 1\n[[override]]\nstudent = 'a'\nmark = 3", "`mark`"),
        ("version = 1\n[[override]]\nstudent = 'a'\nscore = nan", "number"),
        ("version = 1\nstudent = ", "overrides.toml"),
    ],
)
def test_a_damaged_overrides_file_stops_the_run_and_is_kept(course, text, complaint):
    path = course.write("out/overrides.toml", text)
    result = course.run("grade", course.assignment, course.write("a.md", course.half), "--out", course.out)
    assert result.exit_code == 2 and complaint in result.stderr and path.read_text() == text


def test_an_interrupted_run_loses_no_marks(course):
    course.grade(course.write("ann.md", course.right))

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.grade_class(course.assignment, [course.write("ann.md", "")], course.out, run.Options(progress=interrupt))
    assert "ann,ann.md,6,4,10" in (course.out / "marks.csv").read_text()


def test_a_folder_of_other_files_is_not_overwritten(course):
    mine = course.write("out/marks.csv", "mine")
    assert course.run("grade", course.assignment, course.write("a.md", ""), "--out", course.out).exit_code == 2
    assert mine.read_text() == "mine"


def test_canvas_and_moodle_exports_are_filled_in_by_id(course):
    files = {
        "de_la_cruz_LATE_101_9001_hw_1_2_final-1.md": course.right,
        "lee_102_9002_hw.tex": "\\section*{Problem 2}\nDefine $x = 2$.",
        "lee_102_9003_hw.pdf": "%PDF",
        "lee_103_9004_hw.pdf": "%PDF",
        "Ann Lee_7_assignsubmission_file_/hw.md": course.right,
        "Ann Lee_8_assignsubmission_file/hw.md": course.half,
    }
    marks = course.grade(course.write("download.zip", zipped(files)))
    assert [student for student, item in marks.items() if item["needs_review"]] == ["lee_103"]
    canvas = "Student,ID,Section,Quiz (5),Homework 1 (6)\n    Points Possible,,,1,10.00\n"
    export = course.write("canvas.csv", canvas + '"Lee, A",103,S,1,2\n"Lee, A",102,S,1,\n=Cruz,101,S,,\n')
    assert course.run("gradebook", course.out, export).exit_code == 0
    filled = (course.out / "canvas-import.csv").read_text().splitlines()
    assert filled[2:] == ['"Lee, A",103,S,1,2', '"Lee, A",102,S,1,4', "'=Cruz,101,S,,10"]
    moodle = "ID;Name;Status;Bewertung;Bestwertung;Feedback\n"
    export = course.write(
        "moodle.csv", moodle + "Teilnehmer/in8;Ann Lee;x;;5,00;Gut\nTeilnehmer/in7;Ann Lee;x;;5,00;\n"
    )
    assert "scaled" in course.run("gradebook", course.out, export).stderr
    filled = (course.out / "moodle-import.csv").read_text().splitlines()
    assert filled[1:] == ["Teilnehmer/in8;Ann Lee;x;2;5,00;Gut", "Teilnehmer/in7;Ann Lee;x;5;5,00;"]
