//! The syntax of the PTX in one `asm` statement.

type Result<T> = std::result::Result<T, String>;

const DEEPEST: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// `%0` and so on.
    Argument(usize),
    Name(String),
    /// `_`, which drops a result.
    Sink,
    /// A literal, as C++ spells it.
    Number(String),
    Unary(char, Box<Operand>),
    /// A first term, and then operators with theirs. PTX has C's precedence.
    Terms(Box<Operand>, Vec<(String, Operand)>),
    Address(Box<Operand>),
    Vector(Vec<Operand>),
}

#[derive(Debug)]
pub struct Instruction {
    pub guard: Option<Operand>,
    /// With its modifiers and types.
    pub opcode: String,
    pub operands: Vec<Operand>,
}

#[derive(Debug)]
pub enum Item {
    Open,
    Close,
    /// A register's type and name, and the `N` of `name<N>`.
    Register(String, String, Option<usize>),
    Instruction(Instruction),
}

struct Parser<'t>(&'t str);

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$%.:=".contains(letter)
}

fn number(word: &str) -> Option<String> {
    let lower = word.to_ascii_lowercase();
    let digits = |text: &str, radix| u64::from_str_radix(text.trim_end_matches('u'), radix).ok();
    let integer = match lower.split_at_checked(2) {
        Some(("0f", bits)) if bits.len() == 8 => {
            return Some(format!("__builtin_bit_cast(float, {}u)", digits(bits, 16)?));
        }
        Some(("0d", bits)) if bits.len() == 16 => {
            return Some(format!("__builtin_bit_cast(double, {}ull)", digits(bits, 16)?));
        }
        Some(("0x", rest)) => digits(rest, 16),
        Some(("0b", rest)) => digits(rest, 2),
        _ if lower.contains(['.', 'e']) => {
            return Some(format!("{:e}", lower.parse::<f64>().ok().filter(|it| it.is_finite())?));
        }
        _ => digits(&lower, if lower.starts_with('0') { 8 } else { 10 }),
    };
    Some(format!("(long long){}ull", integer?))
}

impl<'t> Parser<'t> {
    fn skip_space(&mut self) {
        loop {
            self.0 = self.0.trim_start();
            let Some((start, end)) = [("//", "\n"), ("/*", "*/")]
                .into_iter()
                .find(|(start, _)| self.0.starts_with(start))
            else {
                return;
            };
            self.0 = self.0[start.len()..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    fn take(&mut self, text: &str) -> bool {
        self.skip_space();
        self.0.strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        Err(format!("expected {what} before `{}`", self.0.chars().take(24).collect::<String>()))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.take(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    fn word(&mut self) -> Result<&'t str> {
        self.skip_space();
        let end_from = |start: usize| {
            self.0[start..].find(|it| !is_in_word(it)).map_or(self.0.len(), |at| start + at)
        };
        let mut end = end_from(0);
        let is_exponent =
            self.0[..end].strip_suffix(['e', 'E']).is_some_and(|it| it.parse::<f64>().is_ok());
        if is_exponent && self.0[end..].starts_with(['+', '-']) {
            end = end_from(end + 1);
        }
        if end == 0 {
            return self.expected("a name or a number");
        }
        let (word, rest) = self.0.split_at(end);
        self.0 = rest;
        Ok(word)
    }

    fn name(&mut self) -> Result<String> {
        Ok(self.word()?.replace("%%", "%"))
    }

    fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<T>,
        end: &str,
    ) -> Result<Vec<T>> {
        let mut all = vec![item(self)?];
        while self.take(",") {
            all.push(item(self)?);
        }
        self.expect(end).map(|()| all)
    }

    fn term(&mut self, depth: usize) -> Result<Operand> {
        if depth > DEEPEST {
            return Err("an operand is nested too deeply".into());
        }
        if let Some(sign) =
            ['-', '+', '~', '!'].into_iter().find(|sign| self.take(&sign.to_string()))
        {
            return Ok(Operand::Unary(sign, self.term(depth + 1)?.into()));
        }
        if self.take("(") {
            return self.operand(depth + 1).and_then(|inner| self.expect(")").map(|()| inner));
        }
        if self.take("[") {
            return self
                .operand(depth + 1)
                .and_then(|inner| self.expect("]").map(|()| Operand::Address(inner.into())));
        }
        if self.take("{") {
            return self.list(|parser| parser.operand(depth + 1), "}").map(Operand::Vector);
        }
        let word = self.name()?;
        Ok(match word.strip_prefix('%').and_then(|digits| digits.parse().ok()) {
            Some(index) => Operand::Argument(index),
            None if word == "_" => Operand::Sink,
            None if word == "WARP_SZ" => Operand::Number("32ll".into()),
            None if word.starts_with(|it: char| it.is_ascii_digit() || it == '.') => {
                Operand::Number(number(&word).ok_or(format!("`{word}` is not a number"))?)
            }
            None => Operand::Name(word),
        })
    }

    fn operand(&mut self, depth: usize) -> Result<Operand> {
        let (first, mut rest) = (self.term(depth)?, Vec::new());
        while let Some(operator) =
            ["<<", ">>", "+", "-", "*", "/", "&", "|", "^"].into_iter().find(|it| self.take(it))
        {
            rest.push((operator.into(), self.term(depth)?));
        }
        Ok(if rest.is_empty() { first } else { Operand::Terms(first.into(), rest) })
    }

    fn registers(&mut self) -> Result<Vec<Item>> {
        let ty = self.word()?.trim_start_matches('.');
        let one = |parser: &mut Self| {
            let (name, mut count) = (parser.name()?, None);
            if parser.take("<") {
                count = Some(
                    parser
                        .word()?
                        .parse::<u8>()
                        .map_err(|_| format!("`{name}` needs a count below 256"))?
                        .into(),
                );
                parser.expect(">")?;
            }
            Ok(Item::Register(ty.into(), name, count))
        };
        self.list(one, ";")
    }

    fn instruction(&mut self) -> Result<Instruction> {
        let guard = self.take("@").then(|| self.term(0)).transpose()?;
        let mut opcode = self.word()?.to_owned();
        // Modifiers may stand apart, as in `ld.global .u32`.
        while self.take(".") {
            opcode += &format!(".{}", self.word()?);
        }
        let operands = if self.take(";") {
            Ok(Vec::new())
        } else {
            self.list(|parser| parser.operand(0), ";")
        };
        Ok(Instruction {
            operands: operands.map_err(|cause| format!("in `{opcode}`, {cause}"))?,
            guard,
            opcode,
        })
    }
}

pub fn parse(text: &str) -> Result<Vec<Item>> {
    let (mut parser, mut items) = (Parser(text), Vec::new());
    loop {
        if parser.take("{") {
            items.push(Item::Open);
        } else if parser.take("}") {
            items.push(Item::Close);
        } else if parser.take(".reg") {
            items.extend(parser.registers()?);
        } else if parser.take(".pragma") {
            parser.0 = parser.0.split_once(';').map_or("", |(_, rest)| rest);
        } else if parser.0.is_empty() {
            return Ok(items);
        } else if !parser.take(";") {
            items.push(Item::Instruction(parser.instruction()?));
        }
    }
}
