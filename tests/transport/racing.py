"""A program in which two threads decode a process's first answers at once, many times over.

It prints how many trials left the library unable to decode. With `mended`, it has the fixes.
"""

import gc
import os
import random
import sys
import threading
import time
from importlib import import_module

from kafka.protocol.producer import ProduceRequest, ProduceResponse

HALTING = "__getitem__", "register_response_class", "compiled_decode_from"
ANSWER = bytes(ProduceResponse(version=9, responses=[]).encode())
REQUEST = ProduceRequest(version=9)
REQUEST.with_header()


def decode():
    return REQUEST.header.get_response_class().decode(ANSWER)


def decode_haltingly(chance):
    def halt(frame, event, _):
        if frame.f_code.co_name in HALTING:
            time.sleep(chance.choice([0, 0.001]))
            return halt

    sys.settrace(halt)
    decode()


def trial(seed):
    chances = random.Random(seed), random.Random(-seed)
    threads = [threading.Thread(target=decode_haltingly, args=[each]) for each in chances]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    gc.collect()
    decode()


if "mended" in sys.argv:
    import_module("streamlin.transport.clients.connection")
gc.freeze()
failures = 0
for seed in range(1, 61):
    if not os.fork():
        trial(seed)
        os._exit(0)
    failures += os.wait()[1] != 0
print(failures)
