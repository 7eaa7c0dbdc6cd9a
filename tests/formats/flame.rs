//! A profile's stacks, laid out as a flame.

use std::sync::Arc;

use callscope::cancel::CancelToken;
use callscope::formats::profile::Profile;
use callscope::graph::Direction::{self, Callees, Callers};
use callscope::query::flame::{Flame, FrameId};

use crate::profilers::CALLGRIND;

fn flame(profile: Profile, direction: Direction) -> Flame {
    Flame::new(Arc::new(profile), direction, &CancelToken::default()).unwrap()
}

fn read(text: &str) -> Profile {
    Profile::parse(text.as_bytes(), None).unwrap()
}

/// Each row's frames, with their costs and any changes.
fn rows(flame: &Flame) -> Vec<String> {
    let frames = Vec::from_iter(flame.frames());
    let describe = |&frame: &FrameId| {
        let change = flame.change(frame).map(|change| format!("{change:+}")).unwrap_or_default();
        format!("{} {}{change}", flame.name(frame), flame.amount(frame))
    };
    let rows = frames.chunk_by(|&a, &b| flame[a].depth == flame[b].depth);
    rows.map(|row| Vec::from_iter(row.iter().map(describe)).join(", ")).collect()
}

/// Each frame lies within its parent, and the first bottom-up row has the flat costs.
pub fn assert_adds_up(profile: Profile) {
    for direction in [Callees, Callers] {
        let flame = flame(profile.clone(), direction);
        assert_eq!(flame.amount(FrameId::ROOT), profile.total());
        for id in flame.frames() {
            let (frame, above) = (&flame[id], &flame[flame[id].parent].extent);
            assert!(above.start <= frame.extent.start && frame.extent.end <= above.end);
            if !frame.extent.is_empty() {
                assert_eq!(flame.frame_at(frame.depth as usize, frame.extent.start), Some(id));
            }
            if direction == Callers && frame.depth == 1 {
                assert_eq!(flame.amount(id), flame.function_cost(id).flat);
            }
        }
    }
}

#[test]
fn stacks_merge_by_function_from_either_end() {
    let profile = read("main;a (x.py:1);c 1\nmain;b;c 4\nmain;a (x.py:2) 2\nmain;a (x.py:1);c 2");
    assert_eq!(rows(&flame(profile.clone(), Callees)), ["main 9", "a 5, b 4", "c 3, c 4"]);
    assert_eq!(rows(&flame(profile, Callers)), ["c 7, a 2", "b 4, a 3, main 2", "main 4, main 3"]);
}

#[test]
fn a_frame_that_only_the_base_has_comes_last_and_takes_no_room() {
    let mut profile = read("main;new 1\nmain;same 2");
    profile.set_base(read("main;old 5\nmain;same 2")).unwrap();
    let flame = flame(profile, Callees);
    assert_eq!(rows(&flame), ["main 3-4", "same 2+0, new 1+1, old 0-5"]);
    assert!(flame[flame.frames().last().unwrap()].extent.is_empty());
}

#[test]
fn single_calls_are_shared_out_in_proportion() {
    assert!(read(CALLGRIND).has_estimated_stacks());
    assert_eq!(
        rows(&flame(read(CALLGRIND), Callees)),
        ["main 200", "fib 100, sort 80, compare 10", "compare 30"]
    );
    assert_eq!(
        rows(&flame(read(CALLGRIND), Callers)),
        ["fib 100, sort 50, compare 40, main 10", "main 100, main 50, sort 30, main 10", "main 30"]
    );
}

#[test]
fn an_outermost_function_that_is_called_again_keeps_its_whole_cost() {
    let calls = "events: Ir\nfn=exec\n1 2\ncfn=app\ncalls=1 1\n1 9\ncfn=lib\ncalls=1 1\n1 6\n\
                 fn=app\n1 2\ncfn=exec\ncalls=1 1\n1 7\nfn=lib\n1 6\n";
    assert_eq!(rows(&flame(read(calls), Callees))[..2], ["exec 10", "app 8"]);
}

#[test]
fn exponentially_many_chains_give_a_flame_of_bounded_size() {
    let mut text = "events: Ir\n".to_owned();
    for (level, name) in (0..40).flat_map(|level| [(level, 'a'), (level, 'b')]) {
        let calls = ['a', 'b'].map(|callee| format!("cfn={callee}{}\ncalls=1 1\n1 1\n", level + 1));
        text += &format!("fn={name}{level}\n{}", calls.concat());
    }
    let flame = flame(read(&(text + "fn=a40\n1 2\nfn=b40\n1 2\n")), Callees);
    assert_eq!((flame.amount(FrameId::ROOT), flame.depth()), (4.0, 14));
}
