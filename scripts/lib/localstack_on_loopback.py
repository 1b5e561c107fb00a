"""Starts LocalStack with every address but this machine's refused. No setting stops its look-up of s3.<host>."""

import runpy
import sys

LOOPBACK = {"127.0.0.1", "::1", "localhost"}


def refuse_others(event, args):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = args[0]
    else:
        return
    if host not in LOOPBACK:
        raise OSError(f"{host!r} is not on loopback")


sys.addaudithook(refuse_others)
runpy.run_module("localstack.runtime.main", run_name="__main__")
