//! The numbers that macros stand for, as an `#if` compares them.

pub fn parse(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    digits.strip_prefix("0x").map_or(digits.parse(), |it| i64::from_str_radix(it, 16)).ok()
}

/// Decides `VERSION >= 3`, if the macro has a `value`.
pub fn compare(atom: &str, value: impl Fn(&str) -> Option<i64>) -> Option<bool> {
    let mut words = atom.split(' ');
    let (left, operator, right) = (words.next()?, words.next()?, words.next()?);
    let number = |word: &str| parse(word).or_else(|| value(word));
    let order = number(left)?.cmp(&number(right).filter(|_| words.next().is_none())?);
    Some(match operator {
        "==" => order.is_eq(),
        "!=" => order.is_ne(),
        "<" => order.is_lt(),
        "<=" => order.is_le(),
        ">" => order.is_gt(),
        _ => order.is_ge(),
    })
}
