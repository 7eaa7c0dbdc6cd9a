package store

func lock() { lockFile() }

func lockFile() { checksum() }
