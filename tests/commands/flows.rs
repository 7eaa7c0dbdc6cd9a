//! What the commands say about function values.

use crate::checkout::Checkout;

const PYTHON: &str = "
class Bus:
    def hook(self, f): self.handler = f
    def run(self): self.handler()
    def __len__(self): return 0

def logged(f):
    def wrapper(): return f()
    return wrapper

@logged
def job(): pass

def flush(): pass
def each(f): f()

def main(bus: Bus):
    bus.hook(flush)
    each(bus.handler)
    job()
    len(bus)
";

const GO: &str = "
package main
import \"sort\"
type byAge []int
func (byAge) Less(i, j int) bool { return false }
func order(all []int) { sort.Sort(byAge(all)) }
";

#[test]
fn each_edge_that_is_no_written_call_says_why() {
    let checkout = Checkout::new(&[("app.py", PYTHON), ("main.go", GO)]);
    for (function, why) in [
        ("flush", "stored in it by `hook`"),
        ("Bus.handler", "what it holds is passed to `each`"),
        ("wrapper", "runs as a wrapper of `job`"),
        ("__len__", "runs without a written call"),
        ("Less", "its object is handed to `Sort`"),
    ] {
        let callers = checkout.json(&format!("callers {function} --depth 1")).to_string();
        assert!(callers.contains(why), "{function}: {callers}");
    }
}

#[test]
fn a_call_on_an_untyped_parameter_is_listed_once_for_each_method_that_it_may_mean() {
    let text = "
class Disk:
    def flush(self): pass
class Pipe:
    def flush(self): pass
def commit(store): store.flush()
def save(): commit(Disk())
";
    let checkout = Checkout::new(&[("app.py", text)]);
    let bound = checkout.answer("callers Disk.flush --depth 1");
    assert!(bound.contains("commit") && !bound.contains("possible"), "{bound}");
    let other = checkout.answer("callers Pipe.flush --depth 1");
    assert!(other.contains("1 possible caller"), "{other}");
}

#[test]
fn stats_names_the_line_of_a_flow_that_goes_too_far() {
    let helpers = (0..3000).map(|it| format!("def pass{it}(f): pass{}(f)\n", it + 1));
    let text = format!("def job(): pass\ndef main(): pass0(job)\n{}", String::from_iter(helpers));
    let checkout = Checkout::new(&[("app.py", &text)]);
    let stats = checkout.json("stats");
    assert_eq!(stats["cut_flows"], serde_json::json!([{"path": "app.py", "line": 2}]));
    assert_eq!(stats["skipped"], serde_json::json!([]));
    assert!(checkout.answer("stats").contains("app.py:2"));
}

#[test]
fn a_closure_that_is_called_in_place_is_followed_to_its_end() {
    let text = "
package main
func start(job func(), done func()) { go func() { defer func() { done() }(); job() }() }
func main() { start(func() {}, main) }
";
    let stats = Checkout::new(&[("main.go", text)]).json("stats");
    assert_eq!(stats["cut_flows"], serde_json::json!([]));
}

#[test]
fn a_crowded_slot_opens_only_as_the_root() {
    let jobs = (0..1001).map(|it| format!("void job{it}(void) {{ hook = job{it}; }}\n"));
    let text =
        format!("void (*hook)(void);\nvoid run(void) {{ hook(); }}\n{}", String::from_iter(jobs));
    let checkout = Checkout::new(&[("app.c", &text)]);
    assert!(!checkout.answer("callees run --depth 3").contains("job"));
    assert!(checkout.answer("callees hook --depth 1").contains("job1000"));
}
