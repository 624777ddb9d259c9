//! Parses long TOML a batch of entries at a time. Parsed whole, it takes 40 times its size in memory.

use crate::format::SceneFile;

const BATCH_BYTES: usize = 1 << 16;

/// `None` if the text is short, has a fault, or cannot be split: then it must be parsed whole.
///
/// A split within a string or a list leaves a batch that does not parse, and `[[bodies.shapes]]`
/// without its body reads `bodies` as a table, so a wrong split is never a misreading.
pub fn parse(mut text: &str) -> Option<SceneFile> {
    let mut file = SceneFile::default();
    next_entry(text)?;
    while !text.is_empty() {
        let (batch, rest) = text.split_at(next_entry(text).unwrap_or(text.len()));
        merge(&mut file, toml::from_str(batch).ok()?)?;
        text = rest;
    }
    Some(file)
}

/// The start of the first top-level `[[list]]` header past a batch's length.
fn next_entry(text: &str) -> Option<usize> {
    let from = text.floor_char_boundary(BATCH_BYTES);
    let mut headers = text[from..].match_indices("\n[[").map(|(at, _)| from + at + 1);
    headers.find(|&at| text[at + 2..].trim_start_matches(char::is_alphabetic).starts_with("]]"))
}

fn merge(file: &mut SceneFile, batch: SceneFile) -> Option<()> {
    fn once<T>(known: &mut Option<T>, new: Option<T>) -> Option<()> {
        new.and_then(|new| known.replace(new)).is_none().then_some(())
    }
    fn append<T>(known: &mut Option<Vec<T>>, new: Option<Vec<T>>) {
        known.get_or_insert_default().extend(new.into_iter().flatten());
    }
    let SceneFile {
        _schema,
        version,
        world,
        maps,
        bodies,
        joints,
        projectiles,
        mines,
        ropes,
        emitters,
        script,
    } = batch;
    append(&mut file.maps, maps);
    append(&mut file.bodies, bodies);
    append(&mut file.joints, joints);
    append(&mut file.projectiles, projectiles);
    append(&mut file.mines, mines);
    append(&mut file.ropes, ropes);
    append(&mut file.emitters, emitters);
    append(&mut file.script, script);
    once(&mut file.version, version).and(once(&mut file.world, world))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mines() -> String {
        (0..3000).map(|x| format!("[[mines]]\nposition = [{x}, 0]\n")).collect()
    }

    fn summary(file: SceneFile) -> String {
        format!("{:?}", (file.world, file.bodies.unwrap(), file.mines))
    }

    #[test]
    fn batches_give_what_the_whole_does() {
        let body = "[[bodies]]\n[[bodies.shapes]]\ncircle = 1\n".repeat(2000);
        let text = format!("version = 1\n{body}{}[world]\nhz = 30\n{body}", mines());
        assert!(summary(parse(&text).unwrap()) == summary(toml::from_str(&text).unwrap()));
    }

    #[test]
    fn what_spans_batches_is_left_to_be_parsed_whole() {
        let mines = mines();
        assert!(parse(&mines).is_some());
        for text in [
            format!("[[bodies]]\nname = '''\n{mines}'''"),
            format!("[[bodies]]\n{mines}[[bodies.shapes]]\ncircle = 1"),
            format!("[world]\nhz = 30\n{mines}[world]\nhz = 60"),
        ] {
            assert!(parse(&text).is_none());
        }
    }
}
