//! `diagnose` on finished files. Reference values are from R's posterior 1.4.

use crate::support::{Folder, Report, gzipped, refusal, report};

const STAN: &str = "tests/fixtures/stan";

#[track_caller]
fn assert_row(report: &Report, name: &str, [mean, q10, rhat, ess]: [f64; 4]) {
    for (column, wanted) in [("mean", mean), ("q10", q10), ("rhat", rhat), ("ess_bulk", ess)] {
        report.assert_near(&format!("{name}.{column}"), wanted, 1e-7 * wanted.abs());
    }
}

/// Twenty rows for each of two chains, from the chain's number and a value that wanders.
fn rows(row: impl Fn(usize, usize, f64) -> String) -> String {
    let value = |chain: usize, draw: usize| ((draw * 7 + chain * 3) % 11) as f64 + 0.25;
    let chain = |chain| {
        (1..=20).map(|draw| row(chain, draw, value(chain, draw)) + "\n").collect::<String>()
    };
    chain(1) + &chain(2)
}

#[test]
fn stan_files_lose_their_saved_warmup() {
    let schools = report("diagnose 'assets/data/chains/schools-*.csv' --quantiles 0.1");
    assert_row(&schools, "tau", [4.06820728, 0.952533, 1.12000567, 24.2613003]);
    assert_eq!([schools.number("draws"), schools.number("divergences")], [1204.0, 26.0]);
    assert_eq!(schools.0["tables"]["parameters"][0]["name"], "tau");
    assert!(schools.has_note("not-converged") && schools.has_note("low-ess"));
    let later = report("diagnose schools --warmup 100 --quantiles 0.1");
    assert_row(&later, "tau", [3.79546534, 0.7488959, 1.10320977, 27.6292643]);
}

#[test]
fn stan_files_that_a_spreadsheet_saved_still_lose_their_warmup() {
    let text = include_str!("../../assets/data/chains/schools-1.csv");
    let quoted =
        text.lines().map(|line| format!("\"{}\"\r\n", line.replace(',', "\",\""))).collect();
    let wanted = report("diagnose schools-1");
    for saved in
        [text.replace(',', ";"), text.replace(',', "\t"), format!("Run 7\n\n{text}"), quoted]
    {
        let found = Folder::new().with("a.csv", saved).report("diagnose a.csv");
        assert_eq!(found.0["tables"], wanted.0["tables"]);
    }
}

#[test]
fn coda_files_may_come_in_any_order() {
    let line = report("diagnose 'assets/data/chains/CODA*' --quantiles 0.1");
    assert_row(&line, "b[2]", [0.803350111, 0.3679477, 1.02212642, 86.390002]);
    assert!(refusal("diagnose assets/data/chains/CODAchain1.txt").contains("index"));
    assert!(refusal("diagnose assets/data/chains/CODAindex.txt").contains("chain files"));
}

#[test]
fn a_correlation_matrix_passes_despite_its_diagonal() {
    let omega = report(&format!("diagnose '{STAN}/omega_?.csv' --quantiles 0.1 --max-rhat 1.2"));
    assert_row(&omega, "Omega[2,1]", [-0.0246145585, -0.57098378, 0.999661035, 80.5110529]);
    assert_eq!(omega.0["tables"]["constant"][0]["name"], "Omega[1,1]");
}

#[test]
fn fixed_parameters_have_no_warmup_and_never_look_converged() {
    let fixed = report(&format!("diagnose {STAN}/fixed.csv"));
    assert_eq!(fixed.number("draws"), 8.0);
    assert!(fixed.get("max_rhat").is_null() && fixed.has_note("not-converged"));
}

#[test]
fn max_rhat_sets_the_exit_status() {
    let stuck = rows(|chain, _, x| format!("{chain},{x},{}", if chain == 2 { 0.1 } else { x }));
    let folder = Folder::new().with("stuck.csv", format!("chain,a,b\n{stuck}"));
    for (line, status) in [
        ("schools --max-rhat 1.2", 0),
        ("schools --max-rhat 1.1", 3),
        ("stuck.csv --max-rhat 99", 3),
    ] {
        assert_eq!(folder.run(&format!("diagnose {line}")).status.code(), Some(status), "{line}");
    }
    let stuck = folder.report("diagnose stuck.csv");
    assert!(stuck.get("b.ess_bulk").is_null() && stuck.number("a.rhat") < 1.1);
    assert!(stuck.0["summary"].as_str().unwrap().starts_with("Chain 2 is stuck"));
}

#[test]
fn tables_give_the_same_however_they_are_saved() {
    let clean = format!("chain,x\n{}", rows(|chain, _, x| format!("{chain},{x}")));
    let mut interleaved: Vec<&str> = clean.lines().skip(1).collect();
    interleaved = (0..40).map(|row| interleaved[row / 2 + 20 * (row % 2)]).collect();
    let variants: [Vec<u8>; 8] = [
        gzipped(&clean),
        clean.trim_end().into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("Run 3\n\n{}", clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"))
            .into(),
        format!("chain,x\n{}\n", interleaved.join("\n")).into(),
        format!("x Chain draw\n{}", rows(|chain, draw, x| format!(" {x}  c{chain} {draw}"))).into(),
        format!(
            "\"\",x,.chain,.iteration\n{}",
            rows(|c, draw, x| format!("\"{c}{draw}\",{x},{c},{draw}"))
        )
        .into(),
    ];
    let tables =
        |bytes: &[u8]| Folder::new().with("a", bytes).report("diagnose a").0["tables"].take();
    for variant in variants {
        assert_eq!(
            tables(&variant),
            tables(clean.as_bytes()),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn saved_draws_read_back_the_same() {
    let folder = Folder::new();
    let first = folder.report("diagnose schools --save draws.csv");
    let again = folder.report("diagnose draws.csv");
    assert_eq!(
        (&first.0["tables"], &first.0["results"]),
        (&again.0["tables"], &again.0["results"])
    );
}

#[test]
fn a_bad_cell_costs_only_its_own_parameter() {
    for cell in ["nan", "-INF", "NA", "", "4.O"] {
        let row = |chain, draw, x: f64| {
            format!("{chain},{},{x}", if draw == 9 { cell.into() } else { x.to_string() })
        };
        let found = Folder::new()
            .with("a.csv", format!("chain,holed,fine\n{}", rows(row)))
            .report("diagnose a.csv");
        assert!(found.get("holed.rhat").is_null() && found.has_note("not-finite"), "{cell}");
        assert!(found.number("draws") == 40.0 && found.number("fine.rhat") < 1.1, "{cell}");
    }
}

#[test]
fn chains_are_matched_by_name_and_cut_to_the_shortest() {
    let (a, b) = (rows(|_, _, x| format!("{x},-{x}")), rows(|_, _, x| format!("-{x},{x}")));
    let folder = Folder::new().with("a", format!("p,q\n{a}")).with("b", format!("q,p\n{b}-1,1\n"));
    let found = folder.report("diagnose a b");
    assert!(found.has_note("unequal-lengths") && found.number("p.q5") > 0.0);
    assert_eq!(found.number("draws"), 80.0);
}

#[test]
fn stans_last_line_is_no_draw_until_it_ends() {
    let text = format!(
        "# stan_version_major = 2\nlp__,mu\n{}# a comment\n-1,2.5",
        rows(|_, _, x| format!("-{x},{x}"))
    );
    let found = Folder::new().with("a.csv", text).report("diagnose a.csv");
    assert!(found.number("draws") == 40.0 && found.has_note("unfinished-row"));
}

#[test]
fn stopping_early_gives_the_first_draws_of_every_chain() {
    let folder = Folder::new()
        .with("a", format!("chain,x\n{}", rows(|chain, draw, _| format!("{chain},{draw}"))));
    let found = folder.report("diagnose a --stop-after 9");
    assert_eq!([found.number("chains"), found.number("x.mean")], [2.0, 5.0]);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let folder = Folder::new()
        .with("empty", "")
        .with("header", "a,b\n")
        .with("warming", "# num_warmup = 9\n# save_warmup = 1\nlp__,mu\n1,2\n")
        .with("torn", "lp__,mu\n1,2\n3\n4,5\n")
        .with("a", "p,q\n1,2\n")
        .with("b", "p,r\n1,2\n")
        .with("run.nc", b"\x89HDF\r\n\x1a\n\0\0");
    for (files, cause) in [
        ("empty", "empty"),
        ("header", "no rows"),
        ("warming", "no draws"),
        ("torn", "line 3"),
        ("a b", "different columns"),
        ("a ./a", "twice"),
        ("run.nc", "xarray.open_dataset"),
        ("absent", "absent"),
        ("schools --warmup 301", "no draws"),
        ("schools --memory 100kB", "--memory"),
    ] {
        let message = folder.refusal(&format!("diagnose {files}"));
        assert!(message.contains(cause), "{files}: {message}");
    }
    assert!(refusal(&format!("diagnose {STAN}/optimum.csv")).contains("optimiser"));
}

#[test]
fn rows_out_of_order_are_refused() {
    for rows in ["1,1,0.3\n1,3,0.1\n1,2,0.7\n", "1,1,0.3\n2,1,0.1\n1,1,0.7\n"] {
        let folder = Folder::new().with("a.csv", format!("chain,iteration,x\n{rows}"));
        assert!(folder.refusal("diagnose a.csv").contains("in order"));
    }
}
