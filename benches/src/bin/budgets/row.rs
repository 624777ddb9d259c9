//! One line of the table.

use std::fmt;

#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

pub struct Row {
    pub what: String,
    pub target: Target,
    pub measured: f64,
    pub unit: &'static str,
    /// The figures behind `measured`.
    pub detail: String,
}

impl Row {
    pub const HEADER: &str =
        "| budget | target | measured | met | from |\n| --- | --- | --- | --- | --- |";

    /// How many times `over` is `under`, both in milliseconds.
    pub fn ratio(what: String, target: Target, over: f64, under: f64) -> Self {
        let detail = format!("{over:.3} ms against {under:.3} ms");
        Self { what, target, measured: over / under, unit: "×", detail }
    }

    pub fn is_met(&self) -> bool {
        match self.target {
            Target::AtMost(most) => self.measured <= most,
            Target::AtLeast(least) => self.measured >= least,
            Target::None => true,
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { what, measured, unit, detail, .. } = self;
        let (sign, bound) = match self.target {
            Target::AtMost(most) => ('≤', most),
            Target::AtLeast(least) => ('≥', least),
            Target::None => return write!(f, "| {what} | | {measured:.2}{unit} | | {detail} |"),
        };
        let met = if self.is_met() { "yes" } else { "**no**" };
        write!(f, "| {what} | {sign} {bound}{unit} | {measured:.2}{unit} | {met} | {detail} |")
    }
}
