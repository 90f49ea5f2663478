//! Bad input, with the text underlined.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use blackdamp_scenario::{Diagnostic, Problems, limits};

use super::printable;

fn one(problem: &Diagnostic, renderer: &Renderer) -> String {
    let mut group = Group::with_title(Level::ERROR.primary_title(printable(&problem.message)));
    if let Some(at) = &problem.excerpt {
        let shown = |part: &str| printable(&part.replace('\t', "    "));
        let [before, marked, after] = [
            0..at.marked.start,
            at.marked.clone(),
            at.marked.end..at.text.len(),
        ]
        .map(|part| shown(&at.text[part]));
        let span = before.len()..before.len() + marked.len();
        let snippet = Snippet::source(format!("{before}{marked}{after}"))
            .line_start(at.line)
            .path(printable(&at.path));
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
    }
    if let Some(hint) = &problem.hint {
        group = group.element(Level::HELP.message(printable(hint)));
    }
    renderer.render(&[group]) + "\n"
}

pub fn render(problems: &Problems, styled: bool) -> String {
    let renderer = if styled {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    let mut parts: Vec<String> = problems
        .0
        .iter()
        .map(|problem| one(problem, &renderer))
        .collect();
    if parts.len() >= limits::PROBLEMS {
        parts.push("There may be more; mend these first.\n".to_owned());
    }
    parts.join("\n")
}
