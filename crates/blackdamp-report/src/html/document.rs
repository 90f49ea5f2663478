//! The HTML around a page's data.

macro_rules! viewer {
    ($($file:literal),*) => { concat!($(include_str!(concat!("viewer/", $file))),*) };
}

const STYLE: &str = viewer!("style.css");
const SCRIPT: &str = viewer!(
    "dom.js",
    "units.js",
    "film.js",
    "chart.js",
    "sections.js",
    "textures.js",
    "scenery.js",
    "air.js",
    "symbols.js",
    "tokens.js",
    "labels.js",
    "gestures.js",
    "map.js",
    "key.js",
    "lanes.js",
    "side.js",
    "panel.js",
    "viewer.js"
);

/// A file that holds the viewer and all that it needs. Nothing may be fetched that `policy` does not allow.
pub struct Document<'a> {
    /// JSON, for the element `data`.
    pub data: &'a str,
    /// These come after the viewer's own.
    pub style: &'a str,
    pub script: &'a str,
    /// More of a Content Security Policy.
    pub policy: &'a str,
}

impl Document<'_> {
    pub fn to_html(&self) -> String {
        let Self {
            style,
            script,
            policy,
            ..
        } = self;
        // With no `<` in it, nothing in the data can end its script element.
        let data = self.data.replace('<', "\\u003c");
        format!(
            r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:; {policy}">
<link rel="icon" href="data:,">
<title>blackdamp</title>
<style>
{STYLE}{style}</style>
</head>
<body>
<noscript>This page needs JavaScript.</noscript>
<script type="application/json" id="data">{data}</script>
<script>
"use strict";
{SCRIPT}{script}</script>
</body>
</html>
"#
        )
    }
}
