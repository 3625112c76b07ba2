//! Byte searches for short strings, where the set-up of a general routine costs more than the search.

use wide::u8x16;

/// Sixteen bytes, compared at once. Each method gives a bit for each byte.
#[derive(Clone, Copy)]
pub struct Block(u8x16);

impl Block {
    #[inline(always)]
    pub fn equal(self, byte: u8) -> u32 {
        self.0.cmp_eq(u8x16::splat(byte)).move_mask() as u32
    }

    #[inline(always)]
    pub fn not_ascii(self) -> u32 {
        self.0.move_mask() as u32
    }

    #[inline(always)]
    pub fn letters(self) -> u32 {
        Self(self.0 | u8x16::splat(0x20)).within(b'a', b'z')
    }

    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> u32 {
        let offset = self.0 - u8x16::splat(low);
        offset.min(u8x16::splat(high - low)).cmp_eq(offset).move_mask() as u32
    }
}

/// The first position from `start` on that `select` picks and `confirm` accepts. `select` may pick too many.
#[inline(always)]
pub fn find(
    bytes: &[u8],
    mut start: usize,
    select: impl Fn(Block) -> u32,
    confirm: impl Fn(usize, u8) -> bool,
) -> Option<usize> {
    let is_wanted = |at: &usize| bytes.get(*at).is_some_and(|byte| confirm(*at, *byte));
    let Some(last) = bytes.len().checked_sub(16) else { return (start..bytes.len()).find(is_wanted) };
    while start < bytes.len() {
        // Near the end, the block starts earlier than the search.
        let from = start.min(last);
        let mut picked = select(Block(u8x16::new(*bytes.get(from..)?.first_chunk()?))) >> (start - from);
        while picked != 0 {
            let at = start + picked.trailing_zeros() as usize;
            if is_wanted(&at) {
                return Some(at);
            }
            picked &= picked - 1;
        }
        start += 16;
    }
    None
}

/// False only if `select` picks nothing. It has no early exit, so it is the quickest way to clear ordinary text.
#[inline(always)]
pub fn may_hold(bytes: &[u8], select: impl Fn(Block) -> u32) -> bool {
    may_hold_pair(bytes, bytes, |block, _| select(block))
}

/// [`may_hold`] for two slices of one length, side by side.
#[inline(always)]
pub fn may_hold_pair(left: &[u8], right: &[u8], select: impl Fn(Block, Block) -> u32) -> bool {
    let last_block = |bytes: &[u8]| {
        let overlapped = || {
            Some(
                u128::from(u64::from_le_bytes(*bytes.first_chunk()?))
                    | u128::from(u64::from_le_bytes(*bytes.last_chunk()?)) << 64,
            )
        };
        bytes.last_chunk().copied().or_else(|| overlapped().map(u128::to_le_bytes))
    };
    let picked = |left: [u8; 16], right: [u8; 16]| select(Block(u8x16::new(left)), Block(u8x16::new(right)));
    let Some((last_left, last_right)) = last_block(left).zip(last_block(right)) else { return true };
    let blocks = left.as_chunks().0.iter().zip(right.as_chunks().0);
    blocks.fold(picked(last_left, last_right), |all, (left, right)| all | picked(*left, *right)) != 0
}

#[inline(always)]
pub fn find_byte(bytes: &[u8], start: usize, byte: u8) -> Option<usize> {
    find(bytes, start, |block| block.equal(byte), |_, found| found == byte)
}

/// [`str::split_once`] at an ASCII byte.
#[inline]
pub fn split_once(text: &str, byte: u8) -> Option<(&str, &str)> {
    let at = find_byte(text.as_bytes(), 0, byte)?;
    Some((text.get(..at)?, text.get(at + 1..)?))
}

/// [`str::split_ascii_whitespace`], with no step for each letter.
#[inline]
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    core::iter::from_fn(move || {
        let start = next + bytes.get(next..)?.iter().position(|byte| !byte.is_ascii_whitespace())?;
        let end = find(bytes, start, |block| block.within(0, b' '), |_, byte| byte.is_ascii_whitespace());
        next = end.map_or(bytes.len(), |end| end + 1);
        text.get(start..end.unwrap_or(bytes.len()))
    })
}

#[inline]
pub fn find_last_byte(mut bytes: &[u8], byte: u8) -> Option<usize> {
    while let Some((earlier, block)) = bytes.split_last_chunk() {
        if let Some(at) = Block(u8x16::new(*block)).equal(byte).checked_ilog2() {
            return Some(earlier.len() + at as usize);
        }
        bytes = earlier;
    }
    bytes.iter().rposition(|found| *found == byte)
}

#[inline(always)]
pub fn is_ascii(text: &str) -> bool {
    const HIGH: u64 = 0x8080_8080_8080_8080;
    let bytes = text.as_bytes();
    if let Some(last) = bytes.last_chunk() {
        let words = bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word));
        words.fold(u64::from_ne_bytes(*last), |all, word| all | word) & HIGH == 0
    } else if let Some((first, last)) = bytes.first_chunk().zip(bytes.last_chunk()) {
        u64::from(u32::from_ne_bytes(*first) | u32::from_ne_bytes(*last)) & HIGH == 0
    } else {
        // Another character takes two of these three bytes at least, so it is at one end.
        bytes.first().unwrap_or(&0) | bytes.last().unwrap_or(&0) < 0x80
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let letters = ["a", "b", "c", "d", "e", "f", "g", "h", "/", " ", "é"];
            let kinds = random.usize(8..=11);
            let text: String = (0..random.usize(..50)).map(|_| letters[random.usize(..kinds)]).collect();
            let (bytes, start) = (text.as_bytes(), random.usize(..=text.len()));
            assert_eq!(is_ascii(&text), text.is_ascii(), "{text}");
            assert_eq!(find_last_byte(bytes, b'/'), text.rfind('/'), "{text}");
            assert_eq!(find_byte(bytes, start, b'/'), (start..bytes.len()).find(|at| bytes[*at] == b'/'), "{text}");
            assert_eq!(split_once(&text, b'/'), text.split_once('/'), "{text}");
            assert!(words(&text).eq(text.split_ascii_whitespace()), "{text}");
            let late = find(bytes, start, |block| block.within(b'f', b'h'), |_, byte| matches!(byte, b'f'..=b'h'));
            assert_eq!(late, (start..bytes.len()).find(|at| matches!(bytes[*at], b'f'..=b'h')), "{text}");
        }
    }
}
