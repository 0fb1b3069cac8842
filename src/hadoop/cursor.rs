//! Reads big-endian binary formats without trusting a length in them.

pub struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, length: i64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(length).ok()?)
    }

    /// Two bytes of length, then the text.
    pub fn text(&mut self) -> Option<&'a str> {
        let length = self.extend(0, 2)?;
        str::from_utf8(self.take(length)?).ok()
    }

    pub fn signed_byte(&mut self) -> Option<i64> {
        Some(self.0.split_off_first()?.cast_signed().into())
    }

    /// `top`, with the next `bytes` bytes shifted in below it.
    pub fn extend(&mut self, top: i64, bytes: i64) -> Option<i64> {
        Some(self.take(bytes)?.iter().fold(top, |value, byte| value << 8 | i64::from(*byte)))
    }
}
