"""A proxy on loopback that can cut a client off from its broker, or hold back one partition."""

import asyncio
import contextlib
import struct
import threading

FETCH = 1


class Proxy:
    """Stands before the broker, and puts its own address in the broker's answers."""

    def __init__(self, broker):
        self.is_cut = False
        self.withheld = None  # A topic and a partition that are left out of every fetch.
        self.host, port = broker.split(":")
        self.broker_port = int(port)
        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(asyncio.start_server(self.serve, self.host, 0))
        self.port = self.server.sockets[0].getsockname()[1]
        self.thread = threading.Thread(target=self.loop.run_forever)
        self.thread.start()

    def close(self):
        async def shut_down():
            self.server.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(shut_down(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()

    async def serve(self, from_client, to_client):
        from_broker, to_broker = await asyncio.open_connection(self.host, self.broker_port)
        await asyncio.gather(
            self.relay(from_client, to_broker, self.edit_request),
            self.relay(from_broker, to_client, self.edit_answer),
        )

    async def relay(self, reader, writer, edit):
        with contextlib.closing(writer), contextlib.suppress(EOFError, ConnectionError):
            while True:
                size = int.from_bytes(await reader.readexactly(4))
                message = edit(await reader.readexactly(size))
                if self.is_cut:
                    return
                writer.write(len(message).to_bytes(4) + message)

    def edit_answer(self, answer):
        host = self.host.encode()
        return answer.replace(host + self.broker_port.to_bytes(4), host + self.port.to_bytes(4))

    def edit_request(self, request):
        kind, version = struct.unpack_from(">hh", request)
        withheld = self.withheld
        if kind != FETCH or not withheld:
            return request
        assert 9 <= version <= 11, "a partition's entry has 28 bytes only in these versions"
        head, name, rest = request.partition(withheld[0].encode())
        end = 4 + 28 * int.from_bytes(rest[:4])
        entries = [rest[at : at + 28] for at in range(4, end, 28)]
        kept = [entry for entry in entries if int.from_bytes(entry[:4]) != withheld[1]]
        return head + name + len(kept).to_bytes(4) + b"".join(kept) + rest[end:]
