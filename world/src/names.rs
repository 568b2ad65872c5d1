//! How names and tags are compared.

use unicode_normalization::UnicodeNormalization;

/// With single spaces, and its accents composed.
pub fn tidy_name(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// The form in which names are compared: letter case, spacing and how accents are typed do not count.
pub fn fold(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return name.to_ascii_lowercase();
    }
    tidy_name(name).to_lowercase().replace('’', "'")
}

/// In a tag, a space, a dash and an underscore are also all one.
pub fn fold_tag(tag: &str) -> String {
    fold(tag).replace([' ', '_'], "-")
}

/// The first line of some text, cut to the length of a name. `None` if it is blank.
pub fn shortened_name(text: &str) -> Option<String> {
    const MOST_LETTERS: usize = 60;
    let line = text
        .lines()
        .map(|line| tidy_name(&line.replace(char::is_control, " ")))
        .find(|line| !line.is_empty())?;
    Some(line.chars().take(MOST_LETTERS).collect::<String>().trim_end().to_owned())
}
