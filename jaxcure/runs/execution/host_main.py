"""The program that `hosts` starts: import one function, then answer calls to it.

It runs as a script, so that it starts without importing jaxcure.
"""

import importlib
import os
import pickle
import queue
import random
import signal
import sys
import threading
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np


def main() -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what the function prints must not reach the replies
    for stop in (signal.SIGINT, signal.SIGTERM):  # the parent decides when to stop
        signal.signal(stop, signal.SIG_IGN)
    name, sys.path[:] = pickle.load(requests)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                calls.put(pickle.load(requests))
        finally:  # the parent is gone: leave, even in the middle of a call
            os._exit(0)

    def reply(work: Callable[[], Any]) -> None:
        try:
            answer = pickle.dumps((None, work()))
        except Exception as error:
            answer = pickle.dumps((f"{type(error).__name__}: {error}", None))
        sys.stdout.flush()
        replies.write(answer)
        replies.flush()

    def function() -> Callable[..., Any]:
        module, _, attributes = name.partition(":")
        found: Any = reduce(getattr, attributes.split("."), importlib.import_module(module))
        if not callable(found):
            raise TypeError(f"{attributes} is not a function")
        return found

    def module_files() -> dict[str, str | None]:
        function()
        return {key: getattr(own, "__file__", None) for key, own in sys.modules.copy().items()}

    def call() -> Any:
        seed, arguments = pickle.loads(calls.get())
        random.seed(seed)
        np.random.seed(seed)
        result = function()(*arguments)
        return result.tolist() if hasattr(result, "tolist") else result

    threading.Thread(target=listen, daemon=True).start()
    reply(module_files)
    while True:
        reply(call)


if __name__ == "__main__":
    main()
