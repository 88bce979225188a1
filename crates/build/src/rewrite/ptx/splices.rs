//! `"C"` operands, whose text is a part of the instruction.

use super::table::Form;
use super::{Argument, PTX};

/// How many modifiers one operand may hold.
const MOST: usize = 3;

/// The template with the text of each `"C"` operand that is a plain literal.
pub fn with_literals(template: &str, arguments: &[Argument]) -> String {
    let literal = |argument: &Argument| {
        let text = argument
            .expression
            .trim_matches(['(', ')', ' '])
            .strip_prefix('"')?
            .strip_suffix('"')?;
        (argument.is_text() && !text.contains(['"', '\\'])).then(|| text.to_owned())
    };
    replace(template, |index| literal(arguments.get(index)?))
}

fn replace(text: &str, mut with: impl FnMut(usize) -> Option<String>) -> String {
    let mut pieces = text.split('%');
    let mut result = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (digits, rest) =
            piece.split_at(piece.find(|it: char| !it.is_ascii_digit()).unwrap_or(piece.len()));
        result += &digits.parse().ok().and_then(&mut with).unwrap_or_else(|| format!("%{digits}"));
        result += rest;
    }
    result
}

/// The expressions in an opcode whose text only the compiler knows. They must be modifiers.
pub struct Splices<'a>(Vec<&'a str>);

impl<'a> Splices<'a> {
    /// Also returns the opcode without them.
    pub fn of(opcode: &str, arguments: &'a [Argument]) -> (Self, String) {
        let mut found = Vec::new();
        let rest = replace(opcode, |index| {
            found.push(&*arguments.get(index).filter(|it| it.is_text())?.expression);
            Some(String::new())
        });
        (Self(found), rest)
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        self.0.iter().flat_map(|text| {
            (1..=MOST).map(move |dots| format!("{PTX}spliced_word({text}, {dots})"))
        })
    }

    pub fn check(&self, form: &Form) -> String {
        let list = format!(".{}", form.modifiers.replace(' ', "."));
        let check = |text| {
            format!(
                "static_assert({PTX}is_spliceable({text}, \"{list}\", {MOST}), \"inline PTX: this `C` operand may hold only modifiers among {list}\"); "
            )
        };
        self.0.iter().map(check).collect()
    }
}
