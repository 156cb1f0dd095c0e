"""The ledger's inactive accounts: ids that have expired or been withdrawn. They are read only when named.

They are many, so each field of the hash holds a few, by a hash of their ids, as packed MessagePack. Those
past their time are dropped whenever their field is written, so no index is needed.
"""

import hashlib
import zlib
from collections.abc import Collection, Iterable, Mapping

import msgspec

from worker.store.connection.connect import Command
from worker.store.connection.pinned_socket import PinnedSocket
from worker.store.long_commands import hash_writes, in_parts
from worker.window.accounts import Account

_decode = msgspec.msgpack.Decoder(dict[int, Account]).decode


def _place(id_: str) -> tuple[str, int]:
    """An account's field, of which there are 65,536, and its number there."""
    code = hashlib.blake2b(id_.encode(), digest_size=10).digest()
    return code[:2].hex(), int.from_bytes(code[2:])


def _packed(accounts: Mapping[int, Account]) -> bytes:
    """With small tables, since setting up zlib's usual ones takes far longer than packing a field."""
    packer = zlib.compressobj(1, wbits=10, memLevel=3)
    return packer.compress(msgspec.msgpack.encode(accounts)) + packer.flush()


class PastAccounts:
    def __init__(self, socket: PinnedSocket, key: str) -> None:
        self._socket = socket
        self._key = key

    def find(self, ids: Collection[str]) -> dict[str, Account]:
        places = {id_: _place(id_) for id_ in ids}
        fields = self._read(field for field, _ in places.values())
        return {
            id_: fields[field][number] for id_, (field, number) in places.items() if number in fields[field]
        }

    def writes(
        self, accounts: Mapping[str, Account], forgotten: int, now: float, sweep: bool
    ) -> list[Command]:
        """Stores accounts. So many of the first to expire may be `forgotten`, once their holds allow it.

        A `sweep` looks for those in every field, and not only in the fields that are written anyway.
        """
        places = {_place(id_): account for id_, account in accounts.items()}
        written = {field for field, _ in places}
        others = self._socket.ask(("HKEYS", self._key))[0] if sweep else ()
        fields = self._read([*written, *map(bytes.decode, others)])
        for (field, number), account in places.items():
            fields[field][number] = account
        values = {}
        for field, found in fields.items():
            kept = {n: each for n, each in found.items() if each.expiry > forgotten or each.keep_until > now}
            if field in written or len(kept) < len(found):
                values[field] = _packed(kept) if kept else None
        return hash_writes(self._key, values)

    def _read(self, names: Iterable[str]) -> dict[str, dict[int, Account]]:
        wanted = list(set(names))
        values = (
            value for part in in_parts("HMGET", self._key, wanted) for value in self._socket.ask(part)[0]
        )
        pairs = zip(wanted, values, strict=True)
        return {name: _decode(zlib.decompress(value)) if value else {} for name, value in pairs}
