"""The Graphviz child process, which reads lines of DOT and writes lines of JSON.

Layout runs in a separate process because Graphviz holds the GIL.
"""

import faulthandler
import json
import sys


def serve_layout_requests(timeout_seconds: float) -> None:
    """Serve requests from stdin, and exit if one layout takes longer than `timeout_seconds`.

    The process enforces the timeout itself because a killed parent cannot terminate it.
    """
    import pygraphviz

    for line in sys.stdin:
        # works while Graphviz holds the GIL
        faulthandler.dump_traceback_later(timeout_seconds, exit=True)
        graph = pygraphviz.AGraph(string=line, strict=False)
        print(json.dumps(json.loads(graph.draw(format="json0", prog="dot"))), flush=True)
        graph.close()
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    serve_layout_requests(float(sys.argv[1]))
