//! How long `callscope mcp` takes to answer a request for callers, from its sending to its answer.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use callscope::graph::{Function, Graph};
use callscope::query::{Lookup, file_and_line, lookup};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::edits::Target;
use crate::{PROGRAM, row, spread};

const FUNCTION_COUNT: usize = 101;
/// Long enough for the server to have done what it does when idle, as between an agent's turns.
const PAUSE: Duration = Duration::from_secs(2);

pub fn measure(graph: &Graph, cache: &Path, cold: Duration, seed: u64) -> Result<()> {
    let mut command = Command::new(PROGRAM);
    command.arg("mcp").arg(graph.root()).env("CALLSCOPE_CACHE_DIR", cache);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
    let mut client = Client { input, output: BufReader::new(output) };
    let about = json!({ "name": "benchmark", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": about });
    client.request("initialize", hello)?;

    let is_fit = |it: &Function<'_>| it.location().is_some() && graph.in_degree(it.id) > 0;
    let has_own_name =
        |it: &Function<'_>| matches!(lookup(graph, it.qualified()), Lookup::Found(_));
    let mut called = Vec::from_iter(graph.functions().filter(is_fit));
    Rng::with_seed(seed).shuffle(&mut called);
    let sample = Vec::from_iter(called.iter().copied().filter(has_own_name).take(FUNCTION_COUNT));
    called.sort_by_key(|it| graph.in_degree(it.id));
    let busiest = called.into_iter().rfind(has_own_name).context("nothing is called")?;

    row(
        "The server's start and first answer, against cold",
        client.callers(busiest.qualified())?.0,
        cold,
    );
    std::thread::sleep(5 * PAUSE);

    spread(
        "Callers of a function at random",
        client.times(sample.iter().map(|it| it.qualified()))?,
        cold,
    );
    let place = |it: &Function<'_>| Some(file_and_line(graph, it.location()?));
    let is_clear = |place: &String| matches!(lookup(graph, place), Lookup::Found(_));
    let places = Vec::from_iter(sample.iter().filter_map(place).filter(is_clear));
    spread("The same, named by FILE:LINE", client.times(places.iter().map(String::as_str))?, cold);
    let title = format!("Callers of the most called, with {}", graph.in_degree(busiest.id));
    spread(&title, client.times([busiest.qualified(); 7])?, cold);

    let (mut at_once, mut later) = (Vec::new(), Vec::new());
    for (number, mut target) in Target::choose(graph, seed + 1).into_iter().enumerate() {
        for (pause, times) in [(Duration::ZERO, &mut at_once), (PAUSE, &mut later)] {
            let callee = format!("served{number}after{}", pause.as_secs());
            std::thread::sleep(PAUSE);
            target.add_call(&callee)?;
            std::thread::sleep(pause);
            let (time, answer) = client.callers(&callee)?;
            ensure!(answer.contains(&format!("{callee}(")), "the save went unseen: {answer}");
            times.push(time);
        }
    }
    spread("Callers, asked the moment that a new call is saved", at_once, cold);
    spread(&format!("Callers, asked {PAUSE:?} after it"), later, cold);
    drop(client);
    ensure!(server.wait()?.success(), "the server failed");
    Ok(())
}

struct Client {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Client {
    fn times<'a>(&mut self, functions: impl IntoIterator<Item = &'a str>) -> Result<Vec<Duration>> {
        functions.into_iter().map(|it| Ok(self.callers(it)?.0)).collect()
    }

    fn callers(&mut self, function: &str) -> Result<(Duration, String)> {
        let (start, arguments) = (Instant::now(), json!({ "function": function }));
        let result =
            self.request("tools/call", json!({ "name": "callers", "arguments": arguments }))?;
        let time = start.elapsed();
        ensure!(result["isError"] == false, "{result}");
        Ok((time, result["content"][0]["text"].to_string()))
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        self.input.write_all(format!("{request}\n").as_bytes())?;
        let mut line = String::new();
        self.output.read_line(&mut line)?;
        Ok(serde_json::from_str::<Value>(&line)?["result"].take())
    }
}
