"""A payoff table gives the same case however it was saved, and a mistake names its cell."""

import re
from datetime import date, time

import pytest
from openpyxl import Workbook

from dealhall.base.cell_formats import shown
from dealhall.base.errors import UserError
from dealhall.study.scenarios import read_scenarios

HEADER = "issue,option,Ann,Bo\n"
ROWS = "Pay,80k,0,3000\n,90k,2000.5,1500\nStart,Juin,800,-500\n,Août,0,400\n"
PLAIN = HEADER + ROWS + "No deal,,1000,1200\n"
SEMICOLONS = PLAIN.replace(",", ";").replace(".", ",")


def read(folder, data, name="offer.csv"):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    (case,) = read_scenarios(folder / name, playing=True).found
    return case


def workbook(folder, change=lambda sheet: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(sheet)
    book.save(folder / "offer.xlsx")
    return read_scenarios(folder / "offer.xlsx", "bargain", playing=True).found


def test_the_least_table_is_a_case(tmp_path):
    ann, bo = (case := read(tmp_path, PLAIN)).sides
    assert case.values == {"Pay": ["80k", "90k"], "Start": ["Juin", "Août"]}
    assert ann.points == {"Pay": {"80k": 0, "90k": 2000.5}, "Start": {"Juin": 800, "Août": 0}}
    assert (case.id, bo.name, bo.points["Start"]["Juin"], bo.no_deal) == ("offer", "Bo", -500, 1200)


SAVED = {
    "title and margin": "Job offer, 2027\n\n" + "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "semicolons": "sep=;\n" + SEMICOLONS.replace("3000", "3.000").replace("2000,5", "2 000,50 €"),
    "tabs": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows": SEMICOLONS.encode("cp1252"),
    "accounting": PLAIN.replace("3000", '"$3,000.00"').replace("-500", "($500)").replace("k,0", "k, $-  "),
    "exponents": PLAIN.replace("3000", "3.000E+03").replace("800", "\uff1800"),
    "minus sign": PLAIN.replace("-500", "−500 pts"),
    "repeated issue": PLAIN.replace("\n,90k", "\npay. ,90k").replace("issue,option", "ISSUES,Option name"),
    "other words": PLAIN.replace("issue,option", "Kwestia,Wariant"),
    "issue above": PLAIN.replace("Start,", "\nStart,,,\n,"),
    "batna": PLAIN.replace("No deal,", ",BATNA"),
    "totals": HEADER + ROWS + ",Total,2800.5,4400\nMaximum,,1,2\nNo-deal value,,1000,1200\n\nMade by,Kim\n",
    "header again": PLAIN.replace("Start", HEADER + "Start"),
    "two rows": PLAIN.replace(HEADER, "issue,option,Points,\n,,Ann,Bo\n"),
    "names above": PLAIN.replace(HEADER, ",,Ann,Bo\nissue,option,Points,Points\n"),
    "notes and sums": "".join(
        f"{n or '#'},{line},{'7,ask 2 times' if n else 'Joint value,Why so'}\n"
        for n, line in enumerate(PLAIN.splitlines())
    ),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_is_the_same_case_however_it_is_saved(tmp_path, saved):
    assert read(tmp_path, SAVED[saved]) == read(tmp_path, PLAIN)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("separator", "other", "number"),
    [(",", "5", 1200), (";", "0.5", 1200), (";", "800", 1200), ("\t", "5", 1200), (",", "0,125", 1.2)],
)
def test_other_numbers_settle_what_a_comma_means(tmp_path, separator, other, number):
    text = f'issue|option|A|B\nPay|low|"1,200"|"{other}"\n'.replace("|", separator)
    assert read(tmp_path, text).sides[0].points["Pay"]["low"] == number


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        ("Stary,Mai,1,2", "Is it 'Start'"),
        ("Kein Deal,-,1000,800", "call it No deal"),
        ("Summe,max,9,9", "Total"),
    ],
)
def test_a_row_that_would_add_its_points_to_every_deal_by_a_slip_is_refused(tmp_path, row, advice):
    with pytest.raises(UserError, match=f"cell A6: The issue '.*' has one option.*{advice}"):
        read(tmp_path, f"{HEADER}{ROWS}{row}\n")
    assert len(read(tmp_path, f"{HEADER}Base,all,5,5\n{ROWS}").issues) == 3


def test_with_no_clue_the_separator_decides_and_a_warning_says_so(tmp_path):
    with pytest.warns(UserWarning, match="cell C2: '1,200' could be 1.2 or 1200. It is read as 1.2,"):
        assert read(tmp_path, "issue;option;A;B\nPay;low;1,200;5\n").sides[0].points["Pay"]["low"] == 1.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("800", "8OO"), "cell C4: Ann's points must be a number, not '8OO'"),
        ("Title\n\n" + PLAIN.replace(",400", ","), "cell D7: Bo has no points"),
        (PLAIN.replace("3000", "3,000"), "cell E2: '000' is under no side's name"),
        (PLAIN.replace("Bo", "Bo,Notes").replace("3000", "3,000"), "cell E2"),
        (PLAIN.replace("800", '"8,5"'), "cell C4: '8,5' and '2000.5' in C3"),
        (HEADER + 'Pay,low,"1,20","2,400"\n', "cell D2: '2,400' could be 2.4 or 2400"),
        ("issue\toption\tA\tB\nPay\tlow\t1.125\t5\n", "cell C2: '1.125' could be"),
        (PLAIN.replace("90k", "80k"), "cell B3: Pay already has the option '80k'"),
        (PLAIN.replace("Pay", ""), "cell A2: The option '80k' needs its issue"),
        (PLAIN.replace("90k", ""), "cell B3: This row has points and no option"),
        (PLAIN.replace("Août", "Total"), "cell B5: If 'Total' is an option"),
        (PLAIN + "BATNA,,1,2\n", "cell A7: There is already a row for no deal"),
        (HEADER + ROWS + "\nNo deal,,1k,2k\n", "cell C7: Ann's points must be a number"),
        (HEADER + ROWS + ",Mai,,\n", "cell C6: Ann has no points"),
        (PLAIN + "\nCar,yes\n,no\n", "cell A9"),
        (PLAIN.replace("Bo", "ann"), "cell D1: Two columns are headed"),
        (PLAIN.replace("Start", "issue,option,Bo,Ann\nStart"), "cell C4: This header differs"),
        (PLAIN.replace("3000", "1e13"), "cell D2: Points may be"),
        (PLAIN.replace("90k", '"90k'), "line 3: A quotation mark"),
        ("issue,option,Ann\nPay,low,1\n", "cell A1: Two or more sides"),
        (ROWS, "has no header"),
        ("", "has no header"),
    ],
    ids=lambda value: value[:12],
)
def test_a_mistake_names_its_cell(tmp_path, text, message):
    with pytest.raises(UserError, match=rf"offer\.csv,? {re.escape(message)}"):
        read(tmp_path, text)


def test_a_workbook_is_the_same_case_as_its_csv(tmp_path):
    def dress(sheet):
        for cells in ("A1:E1", "A3:A4", "E3:E4"):
            sheet.merge_cells(cells)
        sheet["B5"].number_format, sheet["B6"].number_format = "d mmm", "0.0%"

    rows = [["Terms"], ["Issue", "Option", "A", "B", "C"], ["Pay", 80, 1, 2, 3], [None, 92.5, 0.1 + 0.2, "5"]]
    rows += [["Start", date(2027, 6, 1), 1, 2, 3], ["Rise", 0.025, 4, 5, 6], [None, "none", 0, 0, 0]]
    text = (
        "issue,option,A,B,C\nPay,80,1,2,3\n,92.5,0.3,5,3\nStart,1 Jun,1,2,3\nRise,2.5%,4,5,6\n,none,0,0,0\n"
    )
    assert workbook(tmp_path, dress, Cover=[["Read me"]], Points=rows) == [read(tmp_path, text)]


def test_sheets_are_cases_or_else_the_sides_of_one(tmp_path):
    whole = [["issue", "option", "A", "B"], ["Pay", "low", 1, 2]]
    assert [case.id for case in workbook(tmp_path, Old=whole, New=whole)] == ["offer: Old", "offer: New"]
    a, b = ([["issue", "option", "Points"], ["Pay", "low", points]] for points in (1, 2))
    assert workbook(tmp_path, A=a, B=b) == workbook(tmp_path, Both=whole)
    with pytest.raises(UserError, match="sheet 'B': Only one of this sheet and 'A' has the option 'high'"):
        workbook(tmp_path, A=a, B=[*b, [None, "high", 3]])


def test_a_formula_with_no_saved_result_is_not_taken_for_an_empty_column(tmp_path):
    with pytest.raises(UserError, match="sheet 'S', cell E2: This formula was saved with no result"):
        workbook(tmp_path, S=[["issue", "option", "A", "B", "C"], ["Pay", "low", 1, 2, "=C2*2"]])


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (80000, '"$"#,##0.00', "$80,000.00"),
        (80000, '#,##0,"k"', "80k"),
        (-500, "#,##0;(#,##0)", "(500)"),
        (2.675, "[$€-407] 0.00", "€ 2.68"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (date(2027, 6, 1), "[$-409]dddd, mmmm d, yyyy;@", "Tuesday, June 1, 2027"),
        (date(2027, 6, 1), "dd.mm.yy", "01.06.27"),
        (time(22, 5), "h:mm AM/PM", "10:05 PM"),
    ],
)
def test_an_option_is_named_as_its_format_shows_it(value, number_format, text):
    assert shown(value, number_format) == text
