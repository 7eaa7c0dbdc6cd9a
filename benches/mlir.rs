//! How fast MLIR becomes a graph on one core, beside a bare tree-sitter parse of Go, and how the
//! time grows with the size of the file. Run with `cargo bench --bench mlir`.

use std::hint::black_box;
use std::time::Instant;

use callscope::formats::Format;

const FUNCTION_COUNT: usize = 5_000;

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let [(small_seconds, _), (large_seconds, mlir_speed)] = [1, 10].map(|scale| {
        let text: String = (0..FUNCTION_COUNT * scale).map(mlir_function).collect();
        measure("MLIR", &text, || {
            let graph = Format::Mlir.parse(text.as_bytes(), "bench.mlir".as_ref());
            assert_eq!(graph.unwrap().unwrap().function_count(), FUNCTION_COUNT * scale);
        })
    });
    let go = format!("package p\n{}", (0..FUNCTION_COUNT).map(go_function).collect::<String>());
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_go::LANGUAGE.into())?;
    let (_, go_speed) =
        measure("Go, tree-sitter", &go, || drop(black_box(parser.parse(&go, None))));

    println!("MLIR reads at {:.1} times tree-sitter's speed on Go", mlir_speed / go_speed);
    println!("Ten times the size takes {:.1} times as long", large_seconds / small_seconds);
    Ok(())
}

/// The seconds and megabytes a second of the best of five runs.
fn measure(label: &str, text: &str, mut run: impl FnMut()) -> (f64, f64) {
    let timed = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    let seconds = (0..5).map(timed).fold(f64::INFINITY, f64::min);
    let megabytes = text.len() as f64 / 1e6;
    println!("{label}: {megabytes:.1} MB in {seconds:.3} s, {:.0} MB/s", megabytes / seconds);
    (seconds, megabytes / seconds)
}

fn mlir_function(number: usize) -> String {
    let (body, condition) = (number / 2, number / 3);
    format!(
        r#"func.func private @step_{number}(%arg0: tensor<?x128xf32>) -> tensor<?x128xf32> attributes {{tf._noinline = true}} {{
  %cst = "tf.Const"() <{{value = dense<[1.0, 2.5]> : tensor<2xf32>}}> {{device = ""}} : () -> tensor<2xf32>
  %0 = "tf.AddV2"(%arg0, %cst) {{device = "/device:CPU:0"}} : (tensor<?x128xf32>, tensor<2xf32>) -> tensor<?x128xf32>
  %1 = "tf.While"(%0) {{body = @step_{body}, cond = @step_{condition}, is_stateless = false}} : (tensor<?x128xf32>) -> tensor<?x128xf32>
  %2 = mhlo.multiply %1, %0 : tensor<?x128xf32>
  func.return %2 : tensor<?x128xf32>
}}
"#
    )
}

fn go_function(number: usize) -> String {
    format!(
        r#"// Step{number} reads the next record from the connection, and reports what went wrong if it cannot.
// The caller keeps the buffer, which must not be shared with another reader.
func (server *Server) Step{number}(connection net.Conn, buffer []byte) (int, error) {{
	length, err := connection.Read(buffer)
	if err != nil {{
		return 0, fmt.Errorf("reading a record: %w", err)
	}}
	return length, nil
}}
"#
    )
}
