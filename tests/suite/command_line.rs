//! Flags, formats and exit statuses.

use crate::support::{Folder, refusal, report};

#[test]
fn the_report_states_its_run() {
    let found = report("needle --length 1 --draws 1e5");
    found.assert_near("pi", std::f64::consts::PI, 4.0 * found.number("pi_mcse"));
    assert_eq!(found.0["command"], "buffon run needle --length 1 --draws 1e5 --seed 1");
    assert_eq!(found.0["settings"]["draws"], 100_000);
    assert_eq!(found.0["status"], "done");
}

#[test]
fn a_stopped_run_is_partial_and_has_the_numbers_of_a_shorter_one() {
    let stopped = report("needle --stop-after 5_000");
    assert_eq!(stopped.0["results"], report("needle --draws 5000").0["results"]);
    assert!(stopped.0["status"] == "partial" && stopped.has_note("partial"));
    assert_eq!(report("needle --draws 10 --stop-after 10").0["status"], "done");
}

#[test]
fn a_value_may_start_with_a_minus_sign_and_a_mistyped_flag_is_named() {
    assert!(refusal("needle --length -1").contains("--length must be a number between 0"));
    assert!(refusal("needle --lenght 1").contains("'--length'"));
    assert!(refusal("needle --length --draws 5").contains("a value is required for '--length"));
    assert!(refusal("estimate X + 1").contains("in quotes"));
    assert!(refusal("neddle").contains("'needle'"));
}

#[test]
fn saved_rows_add_up_to_the_report() {
    let folder = Folder::new();
    let found = folder.report("needle --draws 50000 --save rows.csv");
    let rows = folder.read("rows.csv");
    assert_eq!(rows.lines().count(), 50_001);
    assert_eq!(*found.get("hits"), rows.lines().filter(|row| row.ends_with(",1")).count());
}

#[test]
fn a_bad_path_is_refused_before_the_run() {
    let folder = Folder::new().with("file", "");
    for (path, reason) in [("no/rows.csv", "does not exist"), (".", "folder"), ("file/a", "write")]
    {
        assert!(folder.refusal(&format!("needle --draws 1e15 --save {path}")).contains(reason));
    }
}

#[test]
fn csv_is_a_row_of_results_when_there_is_no_table() {
    let output = Folder::new().command("run needle --draws 10 --format csv").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(text.starts_with("pi,pi_mcse,") && text.ends_with(",10\n"), "{text}");
}

#[test]
fn figures_are_written_as_svg_or_png_and_change_no_number() {
    let folder = Folder::new();
    assert_eq!(folder.report("needle --plot a.svg"), folder.report("needle"));
    assert!(folder.read("a.svg").contains("Running π"));
    folder.report("needle --draws 100 --plot a.PNG");
    assert!(std::fs::read(folder.path("a.PNG")).unwrap().starts_with(b"\x89PNG"));
    assert!(folder.refusal("needle --draws 1e15 --plot a.pdf").contains(".svg or .png"));
    assert!(folder.refusal("needle --plot b.svg --save ./b.svg").contains("same file"));
}

#[test]
fn help_the_man_page_and_completions_know_every_setting_and_example() {
    let folder = Folder::new();
    let text = |words: &str| {
        let output = folder.command(words).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().replace("\\-", "-")
    };
    let (man, completions) = (text("man"), text("completions zsh"));
    assert!(man.contains("Proschan (1963)"), "the bundled data have lost their credits");
    for topic in buffon::topics::TOPICS {
        let help = text(&format!("{} --help", topic.name));
        let flags = (topic.settings)().into_iter().filter(|each| !each.is_positional);
        let examples = topic.examples.iter().map(|example| example.name.to_owned());
        for name in flags.map(|setting| setting.flag()).chain(examples) {
            assert!([&help, &man, &completions].iter().all(|text| text.contains(&name)), "{name}");
        }
    }
}

#[test]
fn an_expression_may_start_with_a_minus_sign() {
    let found = report("mcmc '-2.5 * log(1 + x^2 / 4)' --init x=-1 --draws 100");
    assert!(found.0["command"].as_str().unwrap().contains("mcmc '-2.5 * log(1 + x^2 / 4)'"));
    assert!(refusal("mcmc --int x=1 '-x^2'").contains("'--init'"));
}
