from flask import Flask

app = Flask(__name__)


class Queue:
    def drain_all(self): ...

    def flush(self): ...


class Log:
    def flush(self): ...


@app.get("/jobs")
def work(queue):
    queue.drain_all()
    queue.flush()
    vanished()


work(None)
