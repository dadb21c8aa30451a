import base64
import hashlib
import json
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

import pytest
from authority import Authority


@pytest.fixture(autouse=True)
def claim(fewread, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    fewread.ok("new", "claim.yaml")


@pytest.fixture
def place(tmp_path_factory):
    """Outside the command's folder, where a refusal must change nothing."""
    return tmp_path_factory.mktemp("authorities")


def register(authority):
    return "register", "claim.yaml", "--timestamp", authority.url


def spoil_signature(reply):
    return reply[:-1] + bytes([reply[-1] ^ 1])


def test_a_token_still_checks_after_a_merge(fewread, place):
    fewread.ok("new", "other.yaml")
    fewread.ok("register", "other.yaml", "--ledger", "other/ledger.jsonl")
    with Authority(place / "own") as own:
        fewread.ok(*register(own))
    fewread.ok("ledger", "merge", "ledger/ledger.jsonl", "--ledger", "other/ledger.jsonl")
    assert "test-signer" in fewread.ok("ledger", "verify", "--ledger", "other/ledger.jsonl", "--authority", own.root)


def test_a_token_checks_offline_and_only_against_its_own_authority(fewread, place):
    with Authority(place / "own") as own, Authority(place / "other") as other:
        fewread.ok(*register(own))
    assert "no trusted certificate" in fewread.ok("ledger", "verify")
    trusted = fewread.ok("ledger", "verify", "--authority", own.root)
    assert "test-signer" in trusted
    assert "no trusted certificate" not in trusted
    done = fewread("ledger", "verify", "--authority", other.root)
    assert done.returncode == 1
    assert "does not chain" in done.stdout + done.stderr


def test_a_token_outlives_its_certificate(fewread, place):
    with Authority(place / "brief", lifetime=timedelta(seconds=5)) as authority:
        fewread.ok(*register(authority))
    time.sleep(max(0, (authority.expiry - datetime.now(timezone.utc)).total_seconds()) + 1)
    assert "test-signer" in fewread.ok("ledger", "verify", "--authority", authority.root)


def test_a_signer_that_has_already_expired_is_refused(fewread, place):
    with Authority(place / "expired", lifetime=timedelta(days=-1)) as authority:
        fewread.refuses(*register(authority), saying="expired")


def test_a_bad_token_fails_even_in_a_rewritten_chain(fewread, place, tmp_path):
    with Authority(place / "own") as authority:
        fewread.ok(*register(authority))
    ledger = tmp_path / "ledger" / "ledger.jsonl"
    line = ledger.read_text()
    token = json.loads(line)["payload"]["timestamp"]
    for bad in (token[:-12] + ("B" if token[-12] == "A" else "A") + token[-11:], token[:400], "?"):
        body = line.replace(token, bad)[:-76]
        digest = hashlib.sha256(body.encode()).hexdigest()
        ledger.write_text(f'{body},"hash":"{digest}"}}\n')
        ledger.with_suffix(".jsonl.head").write_text(f"1 {digest}\n")
        done = fewread("ledger", "verify")
        assert done.returncode == 1
        assert "timestamp token" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("alter", "saying"),
    [
        (spoil_signature, "not validly signed"),
        (lambda _: b"<html>Welcome</html>", "gave no timestamp"),
        (lambda reply: reply[:100], "gave no timestamp"),
        (lambda reply: reply + bytes(300_000), "gave no timestamp"),
        (lambda _: bytes.fromhex("30053003020102"), "declined"),
    ],
)
def test_a_bad_reply_registers_nothing(fewread, place, alter, saying):
    with Authority(place / "own") as authority:
        authority.alter = alter
        fewread.refuses(*register(authority), saying=(authority.url, saying))


def test_a_reply_with_another_nonce_is_refused(fewread, place):
    with Authority(place / "own") as authority:
        # The query ends with the nonce's 8 bytes and the 3 that ask for the certificate.
        authority.alter = lambda reply: reply.replace((authority.folder / "query").read_bytes()[-11:-3], b"\x80" * 8)
        fewread.refuses(*register(authority), saying="nonce mismatch")


def test_an_unreachable_authority_registers_nothing(fewread, place):
    with Authority(place / "gone") as authority:
        pass
    fewread.refuses(*register(authority), saying=authority.url)
    fewread.refuses("register", "claim.yaml", "--timestamp", "authority", saying="http://")


def test_https_needs_a_trusted_server(fewread, place):
    with Authority(place / "own", https=True) as authority:
        fewread.refuses(*register(authority), saying="certificate verify failed")
        fewread.ok(*register(authority), env=os.environ | {"SSL_CERT_FILE": str(authority.root)})


def test_a_token_signed_with_rsa_pss_is_accepted(fewread, place):
    with Authority(place / "pss", pss=True) as authority:
        sign = authority.alter
        authority.alter = lambda reply: spoil_signature(sign(reply))
        fewread.refuses(*register(authority), saying="not validly signed")
        authority.alter = sign
        fewread.ok(*register(authority))
    assert "test-signer" in fewread.ok("ledger", "verify", "--authority", authority.root)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_gets_the_login_in_its_url(fewread, place, scheme):
    with (
        Authority(place / "own", https=scheme == "https") as authority,
        socket.create_server(("127.0.0.1", 0)) as proxy,
    ):
        proxy.settimeout(30)
        environment = os.environ | {f"{scheme}_proxy": f"http://ann:p%40ss@127.0.0.1:{proxy.getsockname()[1]}"}
        with ThreadPoolExecutor() as pool:
            refusal = pool.submit(fewread.refuses, *register(authority), env=environment)
            with proxy.accept()[0] as connection, connection.makefile("rb") as request:
                lines = list(iter(request.readline, b"\r\n"))
                connection.sendall(b"HTTP/1.0 403 Forbidden\r\n\r\n")
            assert "p@ss" not in refusal.result()
    assert b"Proxy-Authorization: Basic " + base64.b64encode(b"ann:p@ss") + b"\r\n" in lines
