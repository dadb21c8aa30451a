"""An RFC 3161 timestamp authority on loopback, made with the openssl command."""

import http.server
import ssl
import subprocess
import threading
from datetime import datetime, timedelta, timezone

CONFIG = """
[ca]
default_ca = issuing
[issuing]
database = index.txt
serial = serial
new_certs_dir = .
default_md = sha256
policy = names
[names]
commonName = supplied
[req]
distinguished_name = names
[root]
basicConstraints = critical, CA:true
keyUsage = keyCertSign
[signer]
extendedKeyUsage = critical, timeStamping
[server]
subjectAltName = IP:127.0.0.1
[tsa]
default_tsa = stamping
[stamping]
serial = stamps
signer_cert = signer.pem
signer_key = signer.key
certs = root.pem
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
ess_cert_id_chain = yes
"""


class Authority:
    """Serves at `url` inside a with block. `root` is its CA's PEM file, and `alter` may change each reply."""

    def __init__(self, folder, lifetime=timedelta(days=1), https=False, pss=False):
        self.folder = folder
        self.root = folder / "root.pem"
        self.alter = self._signed_with_pss if pss else lambda reply: reply
        folder.mkdir()
        for name, text in {"openssl.cnf": CONFIG, "index.txt": "", "serial": "01\n"}.items():
            (folder / name).write_text(text)
        self._certify("root", timedelta(days=1))
        self._certify("server", timedelta(days=1))
        self.expiry = self._certify("signer", lifetime, rsa=pss)
        self._server = http.server.HTTPServer(("127.0.0.1", 0), self._handler())
        if https:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(folder / "server.pem", folder / "server.key")
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if https else 'http'}://127.0.0.1:{self._server.server_port}/stamp"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _openssl(self, words):
        command = ["openssl", *words.split(), "-config", "openssl.cnf"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout

    def _signed_with_pss(self, reply):
        """`openssl ts` has no choice of padding, so the statement is signed again."""
        (self.folder / "reply").write_bytes(reply)
        self._openssl("ts -reply -in reply -token_out -out token")
        self._openssl("cms -verify -noverify -binary -inform DER -in token -out statement")
        signer = "-signer signer.pem -inkey signer.key -keyopt rsa_padding_mode:pss -certfile root.pem -md sha256"
        form = "-cades -binary -nodetach -nosmimecap -econtent_type id-smime-ct-TSTInfo -outform DER"
        self._openssl(f"cms -sign {form} {signer} -in statement -out token")
        body = bytes.fromhex("3003020100") + (self.folder / "token").read_bytes()  # the status is "granted"
        return b"\x30\x82" + len(body).to_bytes(2, "big") + body

    def _certify(self, name, lifetime, rsa=False):
        now = datetime.now(timezone.utc)
        key = f"-newkey {'rsa:2048' if rsa else 'ec -pkeyopt ec_paramgen_curve:P-256'} -nodes -keyout {name}.key"
        self._openssl(f"req -new {key} -subj /CN=test-{name} -out {name}.csr")
        issuer = "-selfsign" if name == "root" else "-cert root.pem"
        dates = f"-startdate {now - timedelta(days=2):%y%m%d%H%M%SZ} -enddate {now + lifetime:%y%m%d%H%M%SZ}"
        files = f"-keyfile root.key -in {name}.csr -out {name}.pem"
        self._openssl(f"ca -batch -notext {issuer} {dates} -extensions {name} {files}")
        return now + lifetime

    def _handler(self):
        authority = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                (authority.folder / "query").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
                reply = authority.alter(authority._openssl("ts -reply -queryfile query"))
                self.send_response(200)
                self.send_header("Content-Type", "application/timestamp-reply")
                self.send_header("Content-Length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *_):
                pass

        return Handler
