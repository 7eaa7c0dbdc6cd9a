package store

type Pool struct {
	disk    Disk
	onEmpty func()
}

func (p *Pool) Fill() {
	p.onEmpty = func() { New() }
	p.disk.Save("g")
	p.onEmpty()
}
