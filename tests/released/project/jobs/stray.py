def stray():
    drain_all()
    draft()
