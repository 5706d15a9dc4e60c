"""From a class's submissions to marks. Entry: `verify.grade.run.grade_class`.

texts, titles, assignment, headings     problems, and a student's answers to them, as statements
arranging, lines                        an answer checked line by line, with its assumptions set apart
outline, relations, likeness, effort    what a line says at a glance, and how much work it does
argument, induction, prose, derivation  which lines the claim rests on, and the mark that follows
answers                                 the mark for a `Find` task
submissions, workers, marker, run       files and archives in, and the processes that mark them
marks, ledger, overrides                what the output folder keeps
tables, pages, gradebook, gradescope, release     what goes out
"""
