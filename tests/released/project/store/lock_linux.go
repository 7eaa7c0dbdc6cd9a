package store

func lock() { flock() }

func flock() {}
