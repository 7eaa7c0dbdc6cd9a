package main

import (
	"fmt"

	"example.com/shop/store"
)

var spare store.Disk

func main() {
	serve(store.Open())
	reload()
}

func reload() { serve(store.Open()) }

func serve(saver store.Saver) {
	fmt.Println("listening")
	saver.Save("a")
	saver.Save("b")
	ping(3)
	trace()
}

func ping(n int) { pong(n) }

func pong(n int) { ping(n - 1) }

func trace() {}

func nightly() { compact() }

func compact() {
	spare.Save("c")
	var disk store.Disk
	disk.Save("d")
	store.New().Save("e")
	store.Disk{}.Save("f")
	again := trace
	again()
}

func 古い(then func()) { then() }
