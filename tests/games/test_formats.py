from fractions import Fraction as F

import pytest

from verify.games import GameError, parse_game, read_game

PAYOFFS = ((3, F(-1, 2)), (-2, 1))
HEAD = 'NFG 1 R "A \\"game\\"" { "One" "Two" } '


def pmatrix(body, before="", after=""):
    return rf"{before}\begin{{pmatrix}} {body} \end{{pmatrix}}{after}"


@pytest.mark.parametrize(
    "text",
    [
        "3,-0.5\n-2,1",
        "3, -1/2,\r\n\r\n-2, +1,\r\n",
        "3;-0,5\n-2;1",
        '"3","-0,5"\n"-2","1"',
        "3\t-5e-1\n-2\t1.",
        "  3   −.5\n −2   1\n",
        "sep=;\n3;-0.5\n-2;1",
        "# a note\n3 -0.5\n% another\n-2 1",
        "Game 1\n3 -0.5\n-2 1",
        "Results for round 2\n3 -0.5\n-2 1",
        "Table 2: payoffs, in euros\n3 -0.5\n-2 1",
        "Payoffs, round one\n3,-0.5\n-2,1",
        "Title,,,\n,,,\n,3,-0.5,\n,-2,1,",
        "L,R\n3,-0.5\n-2,1",
        "U,3,-0.5\nD,-2,1",
        "U/V,3,-0.5\nD,-2,1",
        ",L,R\n<b>U</b>&nbsp;,3,-0.5\nD,-2,1",
        ",0,1\n0,3,-0.5\n1,-2,1",
        ",10,20\nU,3,-0.5\nD,-2,1",
        "Fingers,1,2\n1,3,-0.5\n2,-2,1",
        "id,L,R\n1,3,-0.5\n2,-2,1",
        ",Player 2,\n,L,R\nU,3,-0.5\nD,-2,1",
        "Plan 1\t3\t-0.5\nPlan 2\t-2\t1",
        "Go far left 3 -0.5\nStay -2 1",
        '"Plan 1" 3 -0.5\n"Plan 2" -2 1',
        ";(2,0);(1,1)\n(2,0);3;-0.5\n(1,1);-2;1",
        "[[3, -0.5], [-2, 1]]",
        "[[3, -0.5],\n [-2, 1]]\n",
        "[[ 3.  -0.5]\n [-2.   1. ]]",
        "A = [3 -1/2; -2 1];",
        pmatrix(r"3 & -\frac{1}{2} \\ -2 & 1 \\"),
        pmatrix(r"\phantom{-}3 & -\tfrac12 \\[2pt] - 2 & 10^{0}", "Let $A = ", "$ be the game."),
        pmatrix("3 & -5 \\times 10^{-1} \\\\ % 4 & 4 \\\\\n -2 & \\dfrac{-2}{-2}", "My game\n", "\nThat is all."),
        r"\[ \left( \begin{array}{rr} 3 & -0{,}5 \\ -2 & 1 \end{array} \right). \]",
        HEAD + "{ 2 2 }\n3 -3 -2 2 -1/2 0.5 1 -1",
    ],
)
def test_spellings_agree(text):
    assert parse_game(text).payoffs == PAYOFFS


@pytest.mark.parametrize(
    "text",
    [
        ",L,R\nU,3,-0.5\nD,-2,1",
        "A title\n\nRow \\ Column;L;R\nU;3;-0,5\nD;-2;1",
        "My small test game\n  L R\nU 3 -0.5\nD -2 1",
        "| | L | R |\n|---|--:|--:|\n| U | 3 | -0.5 |\n| D | -2 | 1 |",
        r"\begin{array}{c|cc} & \text{L} & R \\ \hline U & 3 & -1/2 \\ D & -2 & 1 \end{array}",
        r"\begin{tabular}{|l|r|r|} \hline & L & R \\ \textbf{U} & $3$ & $-\frac12$ \\ D & -2 & 1 \\ \end{tabular}",
        HEAD + '{ { "U" "D" } { "L" "R" } } "" { { "" 1, -1 } { "x" 3, -3 } { "" -2 2 } { "" -.5, .5 } } 2 3 4 1',
    ],
)
def test_labels(text):
    game = parse_game(text)
    assert (game.payoffs, game.row_labels, game.column_labels) == (PAYOFFS, ("U", "D"), ("L", "R"))


def test_payoffs_that_count_are_not_headings():
    assert parse_game("A,1,2\nB,3,4").payoffs == parse_game("1,2\n3,4").payoffs == ((1, 2), (3, 4))


def test_nfg_order_constant_sum_and_null_outcome():
    game = parse_game(HEAD + "{ 2 3 } 1 9 2 8 3 7 4 6 5 5 6 4")
    assert (game.payoffs, game.total, game.title) == (((1, 3, 5), (2, 4, 6)), 10, 'A "game"')
    assert parse_game(HEAD + '{ 1 2 } { { "" 5 -5 } } 0 1').payoffs == ((0, 5),)


def test_numbers_of_any_length():
    assert parse_game(f"1e-400 1{'0' * 5000}").payoffs == ((F(1, 10**400), 10**5000),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no payoffs"),
        ("a,b", "no payoffs"),
        ("1,2,3\n4,5\n6,7,8", "line 2: row 2, column 3: a payoff is missing"),
        ("1 2\n3 4\n\n5 6 7", "line 4: row 3, column 3: one payoff too many"),
        ("1,,3\n4,5,6", "row 1, column 2: the cell is empty"),
        (",2\n3,4", "row 1, column 1: the cell is empty"),
        (",1,2\n3,4,5", "row 1, column 1: the cell is empty"),
        ("1\t\t3\n4\t5\t6", "row 1, column 2: the cell is empty"),
        ("NaN,NaN\n1,2", "row 1, column 1: 'NaN'"),
        ("nan,1\nnan,2", "row 1, column 1: 'nan'"),
        ("U,NaN,NaN\nD,1,2", "row 1, column 1: 'NaN'"),
        (",L,R\nU,,\nD,1,2", "row 1, column 1: a payoff is missing"),
        (",L,M,R\nU,1,2,\nD,3,4,", "names more columns"),
        ("x,2\n3,4", "row 1, column 1: 'x'"),
        ("1,x\n3,4", "row 1, column 2: 'x'"),
        ("abc 2\n3 4", "row 1, column 1: 'abc'"),
        ("Top 1 2\n3 4", "row 1, column 1: 'Top'"),
        ("1 2\t3\n4 5\t6", "row 1, column 1"),
        ("1/0,2", "divides by zero"),
        ("1e999999999 1", "past the limit"),
        ("1,234;2\n3;4", "decimals or thousands"),
        ("1,5;2.5\n3;4", "decimals or thousands"),
        ("3,3 0,5\n5,0 1,1", "not a number"),
        ("Plan 1 3 4\nPlan 2 5 6", "double quotes"),
        ("a,b\n1,3,4\n2,5,6", "row numbers or payoffs"),
        ("U,1,2\nD,3,4\nTotal,4,6", "summary"),
        (pmatrix(r"a & b \\ 1 & 2"), "row 1, column 1: 'a'"),
        (pmatrix(r"a & 1 \\ b & 2"), "row 1, column 1: 'a'"),
        (pmatrix(r"1 & 2\frac12"), "row 1, column 2"),
        (pmatrix("1 & 2 \\\\\n3"), "line 2: row 2, column 2"),
        (pmatrix("1 & 2", r"$A = \frac12", "$"), "beside the matrix"),
        (pmatrix("1 & 2", "-"), "beside the matrix"),
        (pmatrix("1 & 2", "", r"^\top"), "beside the matrix"),
        (pmatrix("1") + pmatrix("2"), "second matrix"),
        (r"\begin{bmatrix} 1", "is missing"),
        (HEAD + "{ 2 2 } 1 -1 2 -2 3 4 5 -5", "not constant-sum.* 7 in row 1, column 2"),
        (HEAD + '{ 1 3 } { { "" 1 1 } } 1 0 1', "not constant-sum.* 0 in row 1, column 2"),
        (HEAD + "{ 2 2 } 1 -1", "8 payoffs"),
        (HEAD + "{ 999999999999 2 } 1 -1", "number of strategies"),
        (HEAD + '{ 1 1 } { { "" 1 -1 } }\n2', "line 2: an outcome's number"),
        (HEAD + '{ { "a', "double quotes"),
        ('NFG 1 R "" { "a" "b" "c" } { 1 1 1 } 0 0 0', "3 players"),
        ('EFG 2 R "" { "a" "b" }', "extensive form"),
    ],
)
def test_refusals_name_the_place_or_the_cause(text, message):
    with pytest.raises(GameError, match=message):
        parse_game(text)


def test_encodings(tmp_path):
    path = tmp_path / "game.csv"
    path.write_text("3,-0.5\n-2,1", encoding="utf-8-sig")
    assert read_game(path).payoffs == PAYOFFS
    path.write_text("3,-0.5\n-2,1", encoding="utf-16")
    with pytest.raises(GameError, match="game.csv: .*UTF-8"):
        read_game(path)
