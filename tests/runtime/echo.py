"""Small functions for workers."""

import sys
import threading


def serve(channel):
    for message in channel.messages:
        if message == "print":
            print("out")
            print("error", file=sys.stderr)
        channel.send(message)
        while message == "spin":
            pass


def chatter(channel):
    (thread := threading.Thread(target=channel.send, args=["hello"])).start()
    thread.join()
