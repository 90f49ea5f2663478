//! The simulation's modules are layers, and each uses only those that `lib.rs` declares before it.

use crate::support::root;

#[test]
fn no_layer_uses_one_above_it() {
    let source = root().join("crates/blackdamp-sim/src");
    let read = |path: &std::path::Path| std::fs::read_to_string(path).unwrap();
    let lib = read(&source.join("lib.rs"));
    let layers: Vec<&str> = lib
        .lines()
        .filter_map(|line| {
            line.trim_start_matches("pub ")
                .strip_prefix("mod ")?
                .strip_suffix(';')
        })
        .collect();
    let mut imports = 0;
    for file in walkdir::WalkDir::new(&source)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
    {
        let top = file
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .and_then(|top| top.to_str())
            .unwrap_or_default();
        let own = layers
            .iter()
            .position(|&layer| layer == top.trim_end_matches(".rs"));
        let Some(own) = own.filter(|_| file.is_file()) else {
            continue;
        };
        let code: String = read(&file)
            .lines()
            .filter(|line| !line.trim_start().starts_with("//"))
            .collect();
        for path in code.split("crate::").skip(1) {
            // `crate::{fire, water}` names several, and `crate::air::Air` one.
            let named = path
                .strip_prefix('{')
                .map_or(path.split([':', ';']).next(), |list| list.split('}').next());
            for name in named.unwrap().split(',').map(str::trim) {
                assert!(
                    layers[..=own].contains(&name),
                    "{} uses crate::{name}",
                    file.display()
                );
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}
