"""CSV and TSV as people have them."""

import csv
import gzip
import io
import random

import pytest

from streamlin.errors import UserError

CLEAN = """\
id,age,price,job,zip,member,y
a,39,1234.5,sales,01234,true,1
b,50,0.25,tech lead,90210,false,0
c,,17.75,,00501,true,1
d,1200,-3.5,admin,10001,false,0
"""
NAMES = ("age", "price", "job", "zip", "member")
MESSAGES = [
    {"id": id, "x": dict(zip(NAMES, values, strict=True)), "y": y}
    for id, *values, y in [
        ("a", 39, 1234.5, "sales", "01234", True, 1),
        ("b", 50, 0.25, "tech lead", "90210", False, 0),
        ("c", None, 17.75, None, "00501", True, 1),
        ("d", 1200, -3.5, "admin", "10001", False, 0),
    ]
]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def each_cell(change, separator=","):
    return each_line(lambda line: separator.join(map(change, line.split(","))))


def with_prices(*prices):
    text = CLEAN
    for old, new in zip(("1234.5", "0.25", "17.75", "-3.5"), prices, strict=True):
        text = text.replace(old, new)
    return text


SAME = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(CLEAN[:50].encode()) + gzip.compress(CLEAN[50:].encode()),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "decimal commas in quotes": each_cell(lambda cell: f'"{cell.replace(".", ",")}"'),
    "thousands points": EUROPEAN.replace("1234,", "1.234,").replace("1200", "1.200"),
    "thousands points and tabs": EUROPEAN.replace(";", "\t").replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("1234,", "1\u00a0234,").replace("1200", "1\u202f200"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("1200", '"1,200"'),
    "quoted": each_cell(lambda cell: f'"{cell}"'),
    "quoted with tabs": each_cell(lambda cell: f'"{cell}"', "\t"),
    "single quotes": each_cell(lambda cell: f"'{cell}'"),
    "single quotes where needed": CLEAN.replace("tech lead", "'tech lead'"),
    "single quotes on numbers": with_prices("'1234.5'", "'0.25'", '"17.75"', "'-3.5'"),
    "rupees": with_prices('"Rs. 1,234.50"', "Rs. 0.25", "Rs. 17.75", "-Rs. 3.50"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16, high byte first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "padded": each_cell(lambda cell: f"  {cell} "),
    "padded outside quotes": each_cell(lambda cell: f' "{cell}" '),
    "empty rows": "\n" + CLEAN.replace("\nb", "\n\n   \n,,,,,,\n,,\nb") + "\n\n",
    "title": "Customers, first quarter\n\n" + CLEAN,
    "title from a spreadsheet": "Customers,,,,,,\n,,,,,,\n" + CLEAN,
    "export details": "Exported,2024-01-02\nBy,someone\nRows,4\nRegion,all\nPage,1\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "group names above the header": "key,person,money,work,place,club,target\n" + CLEAN,
    "trailing delimiter": each_line(lambda line: line + ","),
    "trailing delimiter on rows only": each_line(lambda line: line + ",").replace("y,", "y"),
    "trailing delimiter on the header only": CLEAN.replace(",y\n", ",y,\n"),
    "data frame index": each_line(lambda line: ("," if line[:2] == "id" else "7,") + line),
    "question marks": CLEAN.replace("c,,17.75,,", "c,?,17.75,?,"),
    "NA": CLEAN.replace("c,,17.75,,", "c,NA,17.75,n/a,"),
    "None and NULL": CLEAN.replace("c,,17.75,,", "c,None,17.75,NULL,"),
    "header case": CLEAN.replace("id,", "ID,").replace(",y\n", ", Y\n"),
    "boolean case": CLEAN.replace("true", "TRUE").replace("false", "False"),
    "labels as decimals": CLEAN.replace(",1\n", ",1.0\n").replace(",0\n", ",0.00\n"),
    "labels with exponents": CLEAN.replace(",1\n", ",1E+00\n").replace(",0\n", ",0.0e+00\n"),
    "labels with full stops": CLEAN.replace(",1\n", ",1.\n").replace(",0\n", ",0.\n"),
    "exponents": with_prices("1.2345E+03", "25e-2", "1.775e1", "-35E-1"),
    "loose numbers": with_prices("+1234.50", ".25", "017.75", "−3.5"),
    "accounting": with_prices('"$1,234.50"', "$0.25", "$17.75", "($3.50)"),
    "units": with_prices("1234.5 kg", "0.25 kg", "17.75 kg", "-3.5 kg"),
    "trailing minus": with_prices("1234.5", "0.25", "17.75", "3.5-"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_every_spelling_gives_the_same_messages(read, content):
    reading = read(content)
    assert reading.messages == MESSAGES
    assert reading.bad_rows == []


def test_the_encoding_is_asked_for_and_not_guessed(read):
    content = "a,y\n1,1\nété,0\n"
    with pytest.raises(UserError, match=r"data.csv, line 3: .*not UTF-8.*--encoding"):
        read(content.encode("cp1252"))
    with pytest.raises(UserError, match="--encoding utf-16-le"):
        read(content.encode("utf-16-le"))
    for encoding in ("cp1252", "utf-16-le"):
        assert read(content.encode(encoding), encoding=encoding).messages[1]["x"] == {"a": "été"}


@pytest.mark.parametrize("marked", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_overrides_the_flag(read, marked):
    [message] = read("a,y\nété,0\n".encode(marked), encoding="cp1252").messages
    assert message == {"x": {"a": "été"}, "y": 0}


def test_digits_may_be_grouped_in_lakhs(read):
    reading = read('a,y\n"7,124.50",0\n"1,23,456.50",1\n"-12,34,56,789",1\n"1,00,000",0\n')
    assert [message["x"]["a"] for message in reading.messages] == [
        7124.5,
        123456.5,
        -123456789,
        1e5,
    ]


def test_single_quotes_may_hold_a_delimiter(read):
    reading = read("job,y\n'sales, north','-1'\nadmin,'1'\n'it\\'s','1'\n")
    assert [(m["x"]["job"], m["y"]) for m in reading.messages] == [
        ("sales, north", -1),
        ("admin", 1),
        ("it's", 1),
    ]


def test_an_apostrophe_is_no_quote(read):
    texts = ["'Twas late", "'Yes'", "the boys'", "'til then"]
    reading = read("text,y\n" + "".join(f"{text},1\n" for text in texts))
    assert [message["x"]["text"] for message in reading.messages] == texts


def test_columns_may_be_aligned_with_spaces(read):
    reading = read("  a     b  y\n 1.5   20  1\n10.5  300  0 \n   2    4  1\n", delimiter=" ")
    assert [list(m["x"].values()) for m in reading.messages] == [[1.5, 20], [10.5, 300], [2, 4]]


@pytest.mark.parametrize(
    ("spellings", "time"),
    [
        (["02/01/2024", "31/01/2024"], ""),
        (["1/2/2024", "1/31/2024"], ""),
        (["02.01.2024", "31.01.2024"], ""),
        (["2024/01/02", "2024/01/31"], ""),
        (["2 Jan 2024", "31 January 2024"], ""),
        (["Jan 2, 2024", "Jan 31, 2024"], ""),
        (["02.01.2024 15:04", "31.01.2024 15:04"], "T15:04:00"),
        (["1/2/2024 3:04:05 PM", "1/31/2024 3:04:05 PM"], "T15:04:05"),
    ],
)
def test_dates_become_iso_8601(read, spellings, time):
    reading = read("day\ty\n" + "".join(f"{day}\t1\n" for day in [*spellings, ""]))
    days = [message["x"]["day"] for message in reading.messages]
    assert (days, reading.notes) == ([f"2024-01-02{time}", f"2024-01-31{time}", None], [])


def test_a_month_is_not_guessed(read):
    reading = read("day,y\n01/02/2024,1\n03/02/2024,0\n")
    assert reading.messages[0]["x"] == {"day": "01/02/2024"}
    assert "month could be either" in reading.notes[0]


@pytest.mark.parametrize(
    ("cell", "time"), [("1700000000", 1700000000), ("2024/01/31", "2024-01-31")]
)
def test_the_time_stands_beside_the_features(read, cell, time):
    [message] = read(f"At,a,y\n{cell},2,1\n", settings={"time": "at"}).messages
    assert message == {"at": time, "x": {"a": 2}, "y": 1}


def test_a_row_of_totals_is_no_example(read):
    reading = read(CLEAN + "Total,1289,1249,,,,2\n")
    assert reading.messages == MESSAGES
    assert [row[:2] for row in reading.bad_rows] == [(6, "totals")]
    assert len(read("kind,y\ntotal,1\npart,0\npart,0\ntotal,1\n").messages) == 4


@pytest.mark.parametrize(
    "codes",
    [
        ["7e091613", "68fd1e64", "12345678"],
        ["7e091613", "12345678", "123456e7"],
        ["90210", "10001", "00501"],
        ["A11", "A12", "A14"],
        ["192.168.100.200", "172.160.100.101"],
        ["9th", "10th", "11th"],
    ],
)
def test_codes_stay_text(read, codes):
    messages = read("code,y\n" + "".join(f"{code},1\n" for code in codes)).messages
    assert [message["x"]["code"] for message in messages] == codes


def test_settings_override_what_a_column_looks_like(read):
    features = {"categorical": ["shop"], "numeric": ["month"], "ignore": ["note"]}
    reading = read("SHOP,month,Note,y\n12,01,7,1\n13,11,x,0\n", settings={"features": features})
    assert [m["x"] for m in reading.messages] == [
        {"shop": "12", "month": 1},
        {"shop": "13", "month": 11},
    ]


@pytest.mark.parametrize(
    ("content", "point", "comma"),
    [("a;y\n1.234;1\n", 1.234, 1234), ('a,y\n"1,234",1\n', 1234, 1.234)],
)
def test_an_ambiguous_number_is_not_guessed(read, content, point, comma):
    with pytest.raises(UserError, match=r"line 2: '1.234' in column 'a'.*--decimal"):
        read(content)
    assert read(content, decimal="point").messages[0]["x"] == {"a": point}
    assert read(content, decimal="comma").messages[0]["x"] == {"a": comma}


def test_the_decimal_mark_may_first_show_late(read, small_chunks):
    small_chunks(64)
    assert read("a;y\n" + "7;1\n" * 100 + "2,5;0\n").messages[-1]["x"] == {"a": 2.5}


def test_odd_cells_among_floats_are_read_alike_early_and_late(read, small_chunks):
    small_chunks(256)
    odd, plain = '?,1\n,\n"1,234.5",0\n(2.5),1\n inf ,1\n', "0.25,1\n" * 100
    reading = read("a,y\n" + plain + odd + plain + "NA,1\n\ninf,0\n" + plain)
    values = [message["x"]["a"] for message in reading.messages]
    assert [value for value in values if value != 0.25] == [None, 1234.5, -2.5, None]
    assert [row.line for row in reading.bad_rows] == [106, 209]


def test_a_column_may_be_empty_at_first(read, small_chunks):
    small_chunks(64)
    assert read("a,b,y\n" + "7,,1\n" * 100 + "7,1e3,0\n").messages[-1]["x"] == {"a": 7, "b": 1000}


@pytest.mark.parametrize("stray", ["00501", "A12", "#DIV/0!", "inf", "7e091613"])
def test_a_late_value_of_another_kind_is_refused_by_line(read, small_chunks, stray):
    small_chunks(256)
    reading = read("zip,y\n" + "90210,1\n" * 100 + f"{stray},0\n90210,1\n")
    [(line, _, detail)] = reading.bad_rows
    assert (line, len(reading.messages)) == (102, 101)
    assert stray in detail and "--categorical" in detail


def test_a_column_that_turns_into_codes_stops_the_reading(read, small_chunks):
    small_chunks(1024)
    content = "zip,y\n" + "90210,1\n" * 140 + "00501,0\n" * 200
    with pytest.raises(UserError, match=r"line 142: column 'zip'.*'00501'.*--categorical"):
        read(content)
    declared = read(content, settings={"features": {"categorical": ["zip"]}})
    assert len(declared.messages) == 340


def test_a_column_that_turns_into_numbers_is_remarked_on(read, small_chunks):
    small_chunks(256)
    [note] = read("size,y\n" + "pending,1\n" * 50 + "1e3,0\n" * 200).notes
    assert "'size' began as text" in note and "--numeric" in note


def test_a_mixed_column_is_text_and_remarked_on(read):
    reading = read("doors,y\n" + "2,1\n4,0\n5more,1\n" * 5)
    assert [message["x"]["doors"] for message in reading.messages[:3]] == ["2", "4", "5more"]
    assert "line 4: column 'doors' mixes numbers" in reading.notes[0]


def test_categories_that_differ_only_in_case_are_remarked_on(read):
    assert "'sales' and 'Sales'" in read("job,y\nsales,1\nSales,0\n").notes[0]


def test_an_accent_is_the_same_however_it_is_stored(read):
    first, second = read("drink,y\ncaf\u00e9,1\ncafe\u0301,1\n").messages
    assert first == second


def test_bad_rows_take_no_others_with_them(read):
    content = (
        'n,text,y\n1,"two\nlines",1\n2,short\n3,"open,0\n4,fine,1\n5,"a "" b",0\n6,a,b,c\n7,"end,1'
    )
    reading = read(content)
    assert [message["x"]["text"] for message in reading.messages] == ["two\nlines", "fine", 'a " b']
    assert reading.lines == [2, 6, 7]
    assert [row[:2] for row in reading.bad_rows] == [
        (4, "wrong_width"),
        (5, "bad_quotes"),
        (8, "wrong_width"),
        (9, "bad_quotes"),
    ]


def test_quotes_that_never_end_cost_one_search(read):
    reading = read("a,y\n" + "b,1\n" * 300 + 'b","\n' * 20_000 + "b,0\n")
    assert (len(reading.messages), len(reading.bad_rows)) == (301, 20_000)


def test_bare_quotes_among_tabs_are_text(read):
    texts = ["plain words", '"Happy" she said', '"never closed', "more words", 'closed late"']
    content = "".join(f"ham\t{text}\n" for text in texts)
    assert [m["x"]["text"] for m in read(content, columns="y,text").messages] == texts


def test_a_file_without_a_header(read):
    content = "|1x3 Cross validator\n25, Private, <=50K.\n38, ?, >50K.\n"
    with pytest.raises(UserError, match=r"line 2: this looks like data.*--columns.*--no-header"):
        read(content)
    classes = {"classes": "<=50K,>50K"}
    assert read(content, columns="age,work,y", settings=classes).messages == [
        {"x": {"age": 25, "work": "Private"}, "y": "<=50K"},
        {"x": {"age": 38, "work": None}, "y": ">50K"},
    ]
    reading = read(content, no_header=True, settings=classes | {"label": "c3"})
    assert reading.messages[0] == {"x": {"c1": 25, "c2": "Private"}, "y": "<=50K", "c3": "<=50K"}
    assert reading.keys == [b"1", b"2"]


def test_columns_that_the_file_names_itself_are_not_a_row(read):
    assert read("A,y\n1,1\n", columns="a,y").messages == [{"x": {"A": 1}, "y": 1}]


def test_data_that_spells_the_label_is_no_header(read):
    with pytest.raises(UserError, match=r"line 1: no column is called 'y'.*--label"):
        read("party,vote,state\nleft,n,ohio\nright,y,utah\nleft,y,iowa\n")


def test_a_declared_class_is_never_taken_for_missing(read):
    reading = read("a,y\n1,NA\n2,EU\n3,?\n", settings={"classes": "EU,NA"})
    assert [message["y"] for message in reading.messages] == ["NA", "EU", None]


def test_columns_may_be_called_x_and_y(read):
    [message] = read("x,y,side\n1,2,yes\n", settings={"label": "side"}).messages
    assert message == {"x": {"x": 1, "y": 2}, "y": "yes", "side": "yes"}


def test_a_flat_message_has_its_label_once(read):
    [message] = read(
        "a,paid\n1,0\n", settings={"features": {"path": "."}, "label": "paid"}
    ).messages
    assert message == {"a": 1, "paid": 0}


def test_a_hashed_column_keeps_every_digit(read):
    [message] = read(
        f"user,y\n{10**25 + 1},0\n", settings={"features": {"hashed": ["user"]}}
    ).messages
    assert message["x"] == {"user": str(10**25 + 1)}


def test_a_features_path_picks_the_columns_under_it(read):
    settings = {"features": {"path": "after"}, "label": "after.fraud", "weight": "w"}
    [message] = read("op,after.sum,after.fraud,w\nc,5,0,2.5\n", settings=settings).messages
    assert message == {"w": 2.5, "after": {"sum": 5}, "y": 0, "after.fraud": 0}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "it is empty"),
        ("a,a,y\n1,2,1\n", {}, "line 1: 2 columns are called 'a'"),
        ("a,b\n1,2\n", {}, r"line 1: no column is called 'y' \(--label\), only 'a,b'"),
        ("a y\n1 2\n", {}, "--delimiter"),
        ("a,y\n1,2,1\n3,4,0\n", {}, "line 1: the header has 2 names, but the rows have 3"),
        ("1,2,1\n3,4,0\n", {"columns": "a,y"}, "--columns has 2 names, but the rows have 3"),
        ("a,y\n1,1\n", {"delimiter": "ab"}, "--delimiter"),
        (gzip.compress(CLEAN.encode())[:-9], {}, "damaged or cut short"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, options, cause):
    with pytest.raises(UserError, match=cause):
        read(content, **options)


@pytest.mark.parametrize("seed", range(30))
def test_whatever_the_csv_module_writes_is_read_back_in_chunks_of_any_size(
    read, small_chunks, seed
):
    chance = random.Random(seed)
    pieces = ['"', ",", ";", "\t", "\n", "\\", " ", "\0", "\x1b", "é", "語", "word", "{", "'"]
    rows = [
        (
            f"<{''.join(chance.choices(pieces, k=chance.randrange(6)))}>",
            chance.uniform(-1, 1) * 10.0 ** chance.randint(-30, 30),
            number % 2,
        )
        for number in range(120)
    ]
    out, lines = io.StringIO(), []
    writer = csv.writer(
        out,
        delimiter=chance.choice(",;\t"),
        quoting=chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=chance.choice(["\n", "\r\n"]),
    )
    writer.writerow(['te"xt', "number", "y"])
    for row in rows:
        lines.append(out.getvalue().count("\n") + 1)
        writer.writerow(row)
    small_chunks(chance.choice([301, 700, 10_000]))
    reading = read(out.getvalue())
    assert [(*message["x"].values(), message["y"]) for message in reading.messages] == rows
    assert reading.lines == lines


@pytest.mark.parametrize("seed", range(2))
def test_damage_gives_valid_messages_or_a_clear_error(read, small_chunks, seed):
    chance = random.Random(seed)
    texts = [text for text in SAME.values() if isinstance(text, str)]
    scraps = [*'",;\t\n\r \\.-+e0$%()\0é１−', "", '""', "1e999", "NA", "y", "true", "\n\n"]
    messages = 0
    for _ in range(60):
        text = chance.choice(texts)
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(scraps) + text[at + chance.choice([0, 0, 1, 9]) :]
        small_chunks(chance.choice([20, 1000]))
        try:
            messages += len(read(text).messages)
        except UserError as error:
            assert "data.csv" in str(error)
    assert messages > 60


@pytest.mark.parametrize(
    ("gap", "options", "classes", "labels"),
    [
        ("\t", {}, ["open"], [1, "1,000", 1, 1]),
        ("\t", {}, ["1", "1,000"], ["1", "1,000", 1, 1]),
        ("\t", {}, ["1", "2"], ["1", "1,000", 1, 1]),
        (";", {}, ["open"], [1, "1,000", "1.000", 1]),
        (";", {"decimal": "comma"}, ["open"], [1, 1, "1.000", 1]),
        (";", {}, [], [1, 1, 1, 1]),
    ],
)
def test_a_label_of_a_thousand_is_not_one(read, gap, options, classes, labels):
    text = "a y\n1 1\n2 1,000\n3 1.000\n4 1,0\n".replace(" ", gap)
    reading = read(text, settings={"classes": classes}, **options)
    assert [message["y"] for message in reading.messages] == labels


def test_a_declared_class_is_never_a_missing_label(read):
    reading = read("a,y\n1,NA\n2,EU\n3,?\n4,na\n", settings={"classes": ["NA", "EU"]})
    assert [message["y"] for message in reading.messages] == ["NA", "EU", None, "na"]


@pytest.mark.parametrize("encoding", ["base64", "rot13", "zlib", "klingon"])
def test_only_text_encodings_are_taken(read, encoding):
    with pytest.raises(UserError, match=f"{encoding}. is not a known text encoding"):
        read(CLEAN, encoding=encoding)
