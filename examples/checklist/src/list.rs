//! The file format: each line such as `- [ ] cart: Add a cart` is an item, and the rest is prose.

pub struct Entry {
    pub id: String,
    pub title: String,
    pub is_ticked: bool,
    /// Where the inside of its box is in the file.
    offset: usize,
}

pub fn entries(list: &[u8]) -> Vec<Entry> {
    let (mut entries, mut start) = (Vec::new(), 0);
    for line in list.split_inclusive(|byte| *byte == b'\n') {
        if let [b'-', b' ', b'[', inside, b']', b' ', rest @ ..] = line
            && let Some((id, title)) = String::from_utf8_lossy(rest).split_once(": ")
        {
            let (id, title) = (id.to_owned(), title.trim().to_owned());
            let is_ticked = inside.eq_ignore_ascii_case(&b'x');
            entries.push(Entry { id, title, is_ticked, offset: start + "- [".len() });
        }
        start += line.len();
    }
    entries
}

/// A box that has vanished is open.
pub fn is_ticked(list: &[u8], id: &str) -> bool {
    entries(list).iter().any(|entry| entry.id == id && entry.is_ticked)
}

/// The list with one box set, and every other byte as it was.
pub fn with_tick(list: &[u8], id: &str, is_ticked: bool) -> Vec<u8> {
    let mut list = list.to_vec();
    for entry in entries(&list) {
        if entry.id == id && entry.is_ticked != is_ticked {
            list[entry.offset] = if is_ticked { b'x' } else { b' ' };
        }
    }
    list
}
