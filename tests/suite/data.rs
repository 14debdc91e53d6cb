//! Tables as people really save them.

use std::sync::Arc;

use buffon::data::{self, BUNDLED, Decimal, Header, Kind, ReadOptions, Separator, Table};
use buffon::error::Result;
use buffon::task::Task;
use proptest::prelude::*;

use crate::support::{Folder, gzipped};

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Arc<Table>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    data::read(file.path().to_str().unwrap(), options, &Task::default())
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Arc<Table>> {
    read_with(bytes, &ReadOptions::default())
}

fn named(source: &str) -> Result<Arc<Table>> {
    data::read(source, &ReadOptions::default(), &Task::default())
}

fn numbers(table: Result<Arc<Table>>, name: &str) -> Result<Vec<f64>> {
    Ok(table?.column(name)?.numbers()?.to_vec())
}

const X: [f64; 4] = [1.5, 2.5, 4.0, 8.0];

#[test]
fn untidy_files_read_like_the_clean_one() {
    for text in [
        "\u{feff}x,y\r\n1.5,1\r\n2.5,2\r\n4,3\r\n8,4\r\n",
        "x,y\r1.5,1\r2.5,2\r4,3\r8,4",
        "x;y\n1,5;1\n2,5;2\n4;3\n8;4\n",
        "x;y\n1.5;1\n2.5;2\n4;3\n8;4\n",
        "x\ty\n1.5\t1\n2.5\t2\n4\t3\n8\t4\n",
        "   x   y\n 1.5   1\n 2.5   2\n 4.0   3\n 8.0   4\n",
        "Trial results\nx y\n1.5 1\n2.5 2\n4 3\n8 4\n",
        "home town   x\nNew York    1.5\nRome        2.5\nLa Paz      4\nOslo        8\n",
        "Trial results,\n,\nx,y\n1.5,1\n\n2.5,2\n4,3\n8,4\n,\n",
        "Trial, phase two\nx,y\n1.5,1\n2.5,2\n4,3\n8,4\n",
        "Exported,today\nSubject,12\n\nid,x\na,1.5\nb,2.5\nc,4\nd,8\n",
        "Results\nx\n-\n1.5\n2.5\n4\n8\n",
        "Results\n\nx\n1.5\n2.5\n4\n8\n",
        " X , Y\n 1.5 ,1\n2.5,2\n  \n4,3\n8,4\n",
        "1.5\n2.5\n4\n8\n",
        "1.5, 2.5, 4, 8\n",
        "1.5,a\n2.5,b\n4,c\n8,d\n",
        "1.5 1\n2.5 2\n4 3\n8 4\n",
        "x\n1,5\n2,5\n4\n8\n",
        "x,y\n\"1,5\",1\n\"2,5\",2\n4,3\n8,4\n",
        "sep=;\nx;y\n1,5;1\n2,5;2\n4;3\n8;4\n",
        "# made today\nx,y\n1.5,1\n# a remark, here\n2.5,2\n4,3\n8,4\n",
        "# y x\n1 1.5\n2 2.5\n3 4\n4 8\n",
        "#,x\n1,1.5\n2,2.5\n3,4\n4,8\n",
        "id,x\n#1,1.5\n#2,2.5\n#3,4\n#4,8\n",
        "id,x\nA,1.5\nB,2.5\nC,4\nSD,8\nTotal,16\nMean,4\nSource: the register\n",
        "id,x\nA,1.5\nB,2.5\nC,4\nD,8\n\nMean,4\nSD,2.86\n",
        "id,x\nA,1.5\nB,2.5\nC,4\nMax,8\n",
        "\"\",\"x\"\n\"1\",1.5\n\"2\",2.5\n\"3\",4\n\"4\",8\n",
        "\"x\" \"y\"\n\"a b\" 1.5 1\n\"c\" 2.5 2\n\"d\" 4 3\n\"e\" 8 4\n",
        "\"x\"\n\"1\" 1.5\n\"2\" 2.5\n\"3\" 4\n\"4\" 8\n",
        "x,y,\n1.5,1,\n2.5,2,\n4,3,\n8,4,\n",
        "x,y\n1.5,1,\n2.5,2,\n4,3,\n8,4,\n",
        "x,y\nkg,cm\n1.5,1\n2.5,2\n4,3\n8,4\n",
        "Before,\nx,y\n1.5,1\n2.5,2\n4,3\n8,4\n",
        "id,x\nGroup 1,1.5\nGroup 2,2.5\nGroup 3,4\nGroup 4,8\nTotal,16\n",
        "tags,x\na;b,1.5\nc;d,2.5\n\"e\nf\",4\ng;h,8\n",
        "```\n| x | y |\n|---|---|\n| 1.5 | 1 |\n| 2.5 | 2 |\n| 4 | 3 |\n| 8 | 4 |\n```\n",
        "x,y\n1.5,1\n2.5,oops\n4,3\n8\n",
    ] {
        assert_eq!(numbers(read(text), "x"), Ok(X.to_vec()), "{text}");
    }
}

#[test]
fn encodings_and_gzip_are_undone() {
    let text = "größe,länge\n1.5,1\n2.5,2\n4,3\n8,4\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let legacy = encoding_rs::WINDOWS_1252.encode(text).0.into_owned();
    for bytes in [utf16, legacy, gzipped(text), text.replace('ö', "o\u{308}").into()] {
        assert_eq!(numbers(read(bytes), "Größe"), Ok(X.to_vec()));
    }
}

#[test]
fn faults_name_their_cause() {
    for (text, cause) in [
        ("x\n1.5\n2.5\n4.O\n8\n", "line 4"),
        ("x\n4.O\n2.5\n3\n8\n", "line 2"),
        ("x,y\r\n\r\n1,\"a\r\nb\"\r\n2,c\r\nabc,d\r\n3,e\r\n", "line 6"),
        ("x\nabc\n2\n3\n8\n", "line 2"),
        ("X\nabout 7\n2\n3\n8\n", "line 2"),
        ("x,y\n#DIV/0!,1\n2,3\n4,5\n", "line 2"),
        ("Treatment group,x\na,lost\nb,3\na,5\n", "line 2"),
        ("x y\nr1 lost 1\nr2 2 3\nr3 4 5\n", "line 2"),
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3"),
        ("x,y\n1,2\n#DIV/0!,4\n6,7\n", "line 3"),
        ("x y\n1 2\n3\n4 5\n6 7\n", "line 3"),
        ("x,y\n1,a\n2,\"b\n3,c\n", "never closed"),
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("x,x\n1,2\n3,4\n", "two columns"),
        ("x\n\"1,234\"\n\"5,678\"\n", "--decimal"),
        ("x;y\n1.234;1\n5.678;2\n", "--decimal"),
        ("1,5\n2,5\n4\n8\n", "--decimal"),
        ("x\0,\0y\0\n\x001\0,\x002\0\n\0", "--encoding"),
    ] {
        let message = numbers(read(text), "x").expect_err(text).message;
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn flags_settle_what_is_ambiguous() {
    let default = ReadOptions::default;
    for (text, options, wanted) in [
        ("x\n\"1,234\"\n", ReadOptions { decimal: Some(Decimal::Point), ..default() }, 1234.0),
        ("1,5\n2,5\n", ReadOptions { decimal: Some(Decimal::Comma), ..default() }, 1.5),
        ("x:y\n3:4\n", ReadOptions { separator: Some(Separator::Byte(b':')), ..default() }, 3.0),
        ("1,2\nx,7\n3,4\n", ReadOptions { header: Some(Header::Line(2)), ..default() }, 3.0),
    ] {
        assert_eq!(numbers(read_with(text, &options), "x").unwrap()[0], wanted, "{text}");
    }
    let small = ReadOptions { memory: 40, ..default() };
    assert!(read_with("1\n".repeat(10), &small).unwrap_err().message.contains("--memory"));
}

#[test]
fn names_match_in_any_case_unless_two_differ_only_so() {
    let table = read("ab,AB,Weight\n1,2,3\n").unwrap();
    assert_eq!(table.position("AB"), Ok(1));
    assert_eq!(table.position("weight"), Ok(2));
    assert!(table.position("Ab").unwrap_err().message.contains("letter case"));
    assert!(table.position("wieght").unwrap_err().message.contains("did you mean `Weight`"));
}

#[test]
fn ragged_columns_keep_their_lengths_and_gaps_are_missing() {
    let table = read("a,b,c\n1,1,1\n2,2,\n3,,3\n4,,\n").unwrap();
    assert_eq!(table.columns.iter().map(|column| column.len()).collect::<Vec<_>>(), [4, 2, 4]);
    assert!(table.columns[2].is_missing(1));
}

#[test]
fn text_is_coded_by_first_appearance_and_made_printable() {
    let table = read("g,x\nb,1\n a\x1b,2\nNA,3\nb,4\n").unwrap();
    let factor = table.columns[0].factor();
    assert_eq!(table.columns[0].kind(), Kind::Text);
    assert_eq!(*factor.codes, [0, 1, data::Factor::MISSING, 0]);
    assert!(!factor.levels[1].contains('\x1b'));
}

#[test]
fn values_may_be_typed_in_place() {
    for source in ["x = c(1.5, 2.5, 4, 8); y <- c(2, 9)", "c(3/2, 2.5, 4 8)", "1.5 2.5, 4, 8"] {
        assert_eq!(numbers(named(source), "x"), Ok(X.to_vec()), "{source}");
    }
    let table = named("x = c(3:1, rep(0, 2)); g = c('a, b', \"c\")").unwrap();
    assert_eq!(*table.columns[0].numbers().unwrap(), [3.0, 2.0, 1.0, 0.0, 0.0]);
    assert_eq!(*table.columns[1].factor().levels, ["a, b", "c"]);
    assert!(named("x = sqrt(1:9)").unwrap_err().message.contains("`sqrt(1:9)` is not a number"));
    assert_eq!(named("x = c(1, 4.O)").unwrap_err().place.unwrap().1, 9..12);
}

#[test]
fn nested_typed_lists_count_towards_one_limit() {
    let small = ReadOptions { memory: 1000, ..ReadOptions::default() };
    let read = |source| data::read(source, &small, &Task::default());
    assert_eq!(read("x = c(c(1:100))").unwrap().rows(), 100);
    assert!(read("x = c(c(1:100), c(1:100))").unwrap_err().message.contains("--memory"));
}

/// The workbook has a sheet of notes, and two of numbers under a title.
#[test]
fn a_workbook_is_read_by_sheet() {
    let sheet = |sheet: &str| {
        let options = ReadOptions { sheet: Some(sheet.to_owned()), ..ReadOptions::default() };
        data::read("tests/fixtures/trial.xlsx", &options, &Task::default())
    };
    assert_eq!(numbers(sheet("spring"), "x"), Ok(X.to_vec()));
    assert_eq!(sheet("2").unwrap().columns[0].cell(0), "2024-03-01");
    assert!(numbers(sheet("3"), "x").unwrap_err().message.contains("line 5"));
    assert!(named("tests/fixtures/trial.xlsx").unwrap_err().message.contains("--sheet"));
}

#[test]
fn a_changed_file_is_read_again_and_a_long_one_is_previewed_by_its_start() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    for rows in [2, 50_000] {
        std::fs::write(path, format!("x,g\n{}", "1.5,a\n".repeat(rows))).unwrap();
        assert_eq!(named(path).unwrap().rows(), rows);
    }
    let columns = data::preview(path, &ReadOptions::default(), &Task::default()).unwrap();
    assert_eq!((columns[0].values[0].as_str(), columns[1].kind), ("1.5", Kind::Text));
}

#[test]
fn a_file_of_megabytes_reads_whole_zipped_or_not() {
    let wanted: Vec<f64> = (1..200_000).map(|row| f64::from(row).sqrt()).collect();
    let rows: Vec<String> = wanted.iter().map(f64::to_string).collect();
    let text = format!("x\r\n{}", rows.join("\r\n"));
    for bytes in [gzipped(&text), text.into()] {
        assert!(bytes.len() > 1_000_000);
        assert!(numbers(read(bytes), "x").unwrap() == wanted);
    }
}

#[test]
fn every_bundled_set_opens() {
    for set in BUNDLED {
        assert!(named(set.name).unwrap().rows() >= 8, "{}", set.name);
    }
    assert!(named("faithfull").unwrap_err().message.contains("did you mean `faithful`"));
}

#[test]
fn rows_keep_their_order_and_lines_across_chunks() {
    let rows: String = (0..60_000).map(|row| format!("{row},\"a\nb\",{row}\n")).collect();
    let table = read(format!("x,note,y\n{rows}1,c,typo\n")).unwrap();
    let x = table.columns[0].numbers().unwrap();
    assert!(x[..60_000].iter().enumerate().all(|(row, value)| *value == row as f64));
    assert!(table.columns[2].numbers().unwrap_err().message.contains("line 120002"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn any_text_is_read_or_refused(text in "[x1-3,;.\"# \t\n\n\né=c():-]{0,40}") {
        for table in [read(&text), named(&format!("x={text}"))].into_iter().flatten() {
            prop_assert!(table.columns.iter().all(|column| column.len() <= table.rows()));
        }
    }

    /// One quoted cell sends the whole chunk to the csv crate.
    #[test]
    fn plain_rows_read_as_quoted_ones_do(
        rows in "([-1a]((1|2\\.5|e3|NA|nan|inf| |-|é|#){0,2},){2}(1|,|a|){0,2}\n){1,6}",
        separator in "[,;\t]",
    ) {
        let options = ReadOptions {
            separator: separator.parse().ok(),
            header: Some(Header::Line(1)),
            ..ReadOptions::default()
        };
        let [plain, quoted] = ["1", "\"1\""].map(|cell| {
            let text = format!("x,y,z\n{rows}{cell},2,3\n").replace(',', &separator);
            let table = read_with(text, &options).ok()?;
            Some((table.preview(), table.line(table.rows() - 1)))
        });
        prop_assert_eq!(plain, quoted);
    }

    #[test]
    fn written_numbers_come_back(
        rows in prop::collection::vec((-1e6..1e6_f64, -99..99_i32), 1..20),
        separator in "[,;\t |]",
    ) {
        let body: String = rows.iter().map(|(x, y)| format!("{x}{separator}{y}\n")).collect();
        let wanted: Vec<f64> = rows.iter().map(|row| row.0).collect();
        prop_assert_eq!(numbers(read(format!("x{separator}y\n{body}")), "x"), Ok(wanted));
    }
}

#[test]
fn rows_are_chosen_by_date_and_never_left_out_silently() {
    let rows = "id,day,x,y\n1,2020-03-01,1,2\n2,2020-01-15,2,1\n#3,2020-04-01,9,9\n4,2020-02-01,4,5\n5,2021-01-01,7,\n6,2019-01-01,3,\n";
    let folder = Folder::new().with("a.csv", rows);
    let late = folder.report("jackknife a.csv --stat 'mean(x)' --where 'day >= \"2020-02-01\"'");
    assert!(late.assert_near("estimate", 4.0, 0.0).has_note("left-out"));
    assert!(
        folder
            .report("jackknife a.csv --stat 'cov(x, y)'")
            .assert_near("n", 3.0, 0.0)
            .has_note("dropped-rows")
    );
    assert!(
        folder.refusal("jackknife a.csv --stat 'mean(x) - mean(y)'").contains("differ in length")
    );
    folder.report("em a.csv --model missing --column x,y").assert_near("x.mean", 3.4, 1e-9);
    folder
        .report("jackknife 'x = c(rep(c(1, 0), c(12, 8)), rep(1:2, each = 2))'")
        .assert_near("estimate", 0.75, 0.0);
}
