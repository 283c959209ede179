//! Reads OpenTelemetry's environment variables by the rules of its specification.

use std::collections::BTreeMap;
use std::fmt;

use percent_encoding::percent_decode_str;

/// The environment variables that configure OpenTelemetry: `OTEL_*` and `TRACEPARENT`.
///
/// An empty variable counts as unset. Most invalid values are ignored, as the specification asks, and are then listed
/// in [`warnings`](Self::warnings). To use other values than this process's, collect pairs of name and value.
#[derive(Clone, Default)]
pub struct Variables {
    values: BTreeMap<String, String>,
    warnings: Vec<String>,
}

impl Variables {
    /// The variables of this process.
    pub fn from_env() -> Self {
        let all = std::env::vars_os();
        all.map(|(name, value)| (name.to_string_lossy().into_owned(), value.to_string_lossy().into_owned())).collect()
    }

    /// One sentence for each variable that has been read and ignored. No sentence has a variable's value.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The name of the variable that gives an endpoint for traces, if one does.
    pub fn endpoint_variable(&self) -> Option<&str> {
        self.exporter_setting("ENDPOINT").map(|(name, _)| name)
    }

    /// The name of the variable that turns the sending of traces off, if one does.
    pub fn disabled_by(&self) -> Option<&str> {
        let switches = [("OTEL_SDK_DISABLED", "true"), ("OTEL_TRACES_EXPORTER", "none")];
        let is_off = |(name, off): &(&str, &str)| self.get(name).is_some_and(|value| value.eq_ignore_ascii_case(off));
        switches.into_iter().find(is_off).map(|(name, _)| name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }

    /// The name and the value of an exporter's variable. The one for traces replaces the general one.
    pub(crate) fn exporter_setting(&self, setting: &str) -> Option<(&str, &str)> {
        let names = exporter_names(setting);
        let (name, value) = names.iter().find_map(|name| self.values.get_key_value(name))?;
        Some((name, value))
    }

    /// Parses the first of these variables that has a valid value, and warns of each invalid one before it.
    pub(crate) fn parse<T>(
        &mut self,
        names: &[impl AsRef<str>],
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        names.iter().map(AsRef::as_ref).find_map(|name| {
            let parsed = parse(self.get(name)?);
            if parsed.is_none() {
                self.warnings.push(format!("{name} is ignored, because it is not {expected}"));
            }
            parsed
        })
    }
}

impl<N: Into<String>, V: AsRef<str>> FromIterator<(N, V)> for Variables {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        let values = variables
            .into_iter()
            .map(|(name, value)| (name.into(), value.as_ref().trim().to_owned()))
            .filter(|(name, value)| (name.starts_with("OTEL_") || name == "TRACEPARENT") && !value.is_empty());
        Self { values: values.collect(), warnings: Vec::new() }
    }
}

// Headers and endpoints hold secrets, so only the names are shown.
impl fmt::Debug for Variables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}

/// The two variables of an exporter's setting: the one for traces, and then the general one.
pub(crate) fn exporter_names(setting: &str) -> [String; 2] {
    [format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"), format!("OTEL_EXPORTER_OTLP_{setting}")]
}

/// Parses a list such as `team=tools,note=two%20words`. Returns `None` if any entry is malformed.
pub(crate) fn key_value_list(list: &str) -> Option<Vec<(String, String)>> {
    let decode = |text: &str| Some(percent_decode_str(text.trim()).decode_utf8().ok()?.into_owned());
    let parse_entry = |entry: &str| {
        let (key, value) = entry.split_once('=').filter(|(key, _)| !key.trim().is_empty())?;
        Some((decode(key)?, decode(value)?))
    };
    list.split(',').filter(|entry| !entry.trim().is_empty()).map(parse_entry).collect()
}
