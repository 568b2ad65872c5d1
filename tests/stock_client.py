"""A client that knows only docs/protocol.md, on Python's `websockets`.

    stock_client.py INVITE < LINES

It gives each line, fetches the finest tiles of all the art that it was told of, and prints every message
that it got as a line of JSON. A binary one becomes its first line and its body in hex.
"""

import asyncio
import base64
import hashlib
import json
import ssl
import sys

import websockets


async def play(invite: str, lines: list[str]) -> None:
    address, _, fragment = invite.partition("#")
    secret, _, pin = fragment.partition(".")
    tls = None
    if address.startswith("https"):
        tls = ssl.create_default_context()
        if pin:
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    async with websockets.connect("ws" + address.removeprefix("http"), ssl=tls, max_size=None) as socket:
        if pin:
            certificate = socket.transport.get_extra_info("ssl_object").getpeercert(True)
            assert base64.urlsafe_b64encode(hashlib.sha256(certificate).digest()).decode().rstrip("=") == pin
        events: list[dict] = []

        async def give(line: str) -> bool:
            await socket.send(line)
            while True:
                text = await socket.recv()
                print(text)
                letter = json.loads(text)
                events.extend(letter["events"])
                if "ok" in letter:
                    return letter["ok"]

        async def ask(line: str) -> bytes:
            await socket.send(line.encode())
            while isinstance(frame := await socket.recv(), str):
                print(frame)
            echo, _, body = frame.partition(b"\n")
            print(json.dumps({"asked": echo.decode(), "body": body.hex()}))
            return body

        if not await give(f"join 1 {secret}"):
            return
        for line in lines:
            await give(line)
        for event in [event for event in events if event["type"] == "art"]:
            width, height = event["art"]["size"]
            for y in range(-(-height // 512)):
                for x in range(-(-width // 512)):
                    name = await ask(f"tile {event['id']} 0 {x} {y}")
                    file = await ask(f"fetch {name.decode()}")
                    assert hashlib.sha256(file).hexdigest()[:32] == name.decode()


asyncio.run(play(sys.argv[1], sys.stdin.read().splitlines()))
