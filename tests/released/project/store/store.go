package store

import "os"

type Saver interface {
	Save(key string)
}

type Disk struct{}

func (d Disk) Save(key string) {
	lock()
	os.Remove(key)
}

func New() Disk { return Disk{} }

func Open() Saver { return Disk{} }

func checksum() int
