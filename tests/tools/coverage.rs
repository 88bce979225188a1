//! Writes the table in `docs/coverage.md`, and keeps it true.

use crate::{Project, repository};
use std::collections::HashSet;
use std::fmt::Write;

/// The bytes of a probe's row, and of the text at its start.
const ROW: usize = 128 + 256 * 8;
const TEXT: usize = 112;

/// The names that stand before an opening parenthesis.
fn calls(text: &str) -> impl Iterator<Item = String> {
    let before_parentheses = text.split_inclusive('(').filter_map(|part| part.strip_suffix('('));
    before_parentheses.filter_map(|part| {
        part.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().map(Into::into)
    })
}

fn probed() -> HashSet<String> {
    let entries = std::fs::read_dir("recorded").unwrap().map(|entry| entry.unwrap().path());
    let files = entries.filter(|path| path.is_file()).map(|path| std::fs::read(path).unwrap());
    let rows: Vec<u8> =
        files.flat_map(|file| miniz_oxide::inflate::decompress_to_vec(&file).unwrap()).collect();
    rows.chunks(ROW)
        .flat_map(|row| calls(&String::from_utf8_lossy(&row[..TEXT])).collect::<Vec<_>>())
        .collect()
}

fn table() -> String {
    let probed = probed();
    let built: HashSet<String> =
        probed.iter().cloned().chain(calls(include_str!("../kernels/unprobed.cu"))).collect();
    let mut text = "| Family | Documented | Build | Probed | Do not build | Build, not probed |\n|---|---|---|---|---|---|\n".to_owned();
    let mut totals = [0; 3];
    for (family, names) in
        include_str!("../documented.txt").split("\n[").filter_map(|part| part.split_once("]\n"))
    {
        let (building, missing): (Vec<&str>, Vec<&str>) =
            names.split_whitespace().partition(|name| built.contains(*name));
        let unprobed: Vec<&str> =
            building.iter().copied().filter(|name| !probed.contains(*name)).collect();
        let counts =
            [building.len() + missing.len(), building.len(), building.len() - unprobed.len()];
        let [missing, unprobed] = [missing, unprobed].map(|names| {
            names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" ")
        });
        writeln!(
            text,
            "| {family} | {} | {} | {} | {missing} | {unprobed} |",
            counts[0], counts[1], counts[2]
        )
        .unwrap();
        totals = [0, 1, 2].map(|column| totals[column] + counts[column]);
    }
    let share = |count: usize| format!("{count} ({}%)", 100 * count / totals[0]);
    text + &format!("| All | {} | {} | {} | | |\n", totals[0], share(totals[1]), share(totals[2]))
}

#[test]
fn the_table_is_current() {
    // A function builds only if a kernel that calls it becomes a code object.
    let project = Project::new();
    project
        .build("gfx90a")
        .dir("kernels/probes")
        .file("kernels/unprobed.cu")
        .bindings(false)
        .try_compile("k")
        .unwrap();

    let path = repository().join("docs/coverage.md");
    let page = std::fs::read_to_string(&path).unwrap();
    let current = page.split("| Family").next().unwrap().to_owned() + &table();
    if std::env::var_os("HIPSHIM_WRITE_COVERAGE").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(
        page == current,
        "docs/coverage.md says how to write it again. It should be:\n{current}"
    );
}
