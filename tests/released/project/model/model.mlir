func.func @infer() {
  func.call @layer() : () -> ()
  "tf.StatefulPartitionedCall"() {f = @layer} : () -> ()
  return
}
func.func private @layer()
