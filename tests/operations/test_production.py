"""The production shape: TLS, mutual TLS, an OIDC issuer and two gateways, as compose.yaml sets them up."""

import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import grpc
import jwt
import psycopg
import pytest

import bezial
from bezial_server.runtime import tokens
from tests.operations.neighbours import NEW_KEY
from tests.operations.stack import GATEWAYS, run
from tests.support.checks import recalled, refused
from tests.support.deployment import INNER_SERVICES, SERVICE_NAMES
from tests.support.needs import require
from tests.support.process import wait_until

A_METHOD = {"storage": "Stat", "audit": "Lookup", "graph": "GetCursors"}


class Worker:
    """Writes through one gateway, and reads each write back through the other."""

    def __init__(self, stack, token, space, number):
        self.writer, self.reader = stack.client(token, number % 2), stack.client(token, 1 - number % 2)
        self.space, self.name, self.notes = space, f"w{number}", []
        self.writer.whoami(), self.reader.whoami()

    def work(self, stop):
        for turn in count():
            note = f"The parcel {self.name}x{turn} has arrived."
            receipt = self.writer.add(self.space, note)
            assert note in self.reader.read(self.space, receipt.path).content
            assert note in recalled(self.reader, self.space, f"{self.name}x{turn}")
            self.notes.append(note)
            if stop.is_set():
                return


def test_restarting_each_process_in_turn_under_load_fails_no_call(stack, issuer, space):
    ana = stack.client(issuer.token())
    ana.create_space(space)
    workers = [Worker(stack, issuer.token(), space, number) for number in range(4)]
    watch, stop = ana.watch(space, after_sequence=1), threading.Event()
    with ThreadPoolExecutor(len(workers)) as pool:
        running = [pool.submit(worker.work, stop) for worker in workers]

        def every_worker_gets_on():
            before = [len(worker.notes) for worker in workers]
            wait_until(
                lambda: (
                    any(job.done() for job in running)
                    or all(len(worker.notes) > done for worker, done in zip(workers, before, strict=True))
                ),
                "every worker to finish a turn",
            )

        try:
            for process in stack.processes.values():
                every_worker_gets_on()
                assert process.stop() == 0, process.output()
                process.start()
            every_worker_gets_on()
        finally:
            stop.set()
    for job in running:
        job.result()

    notes = sorted(note for worker in workers for note in worker.notes)
    stored = "".join(ana.read(space, document.path).content for document in ana.list(space))
    assert sorted(line for line in stored.splitlines() if "parcel" in line) == notes
    with watch:
        assert [next(watch).sequence for _ in notes] == list(range(2, len(notes) + 2))
    assert stack.client(stack.credential).verify(space).problem is None
    assert '"level": "error"' not in stack.logs()


def test_the_services_write_nothing_to_their_read_only_disk(stack):
    assert not stack.data_dir.exists()


def test_the_guides_first_steps_work(stack, space):
    token = stack.exec("gateway-1", "token", "ana").strip()
    address = stack.processes["gateway-2"].address.replace("127.0.0.1", "localhost")
    stack.exec("gateway-1", "create-space", space, BEZIAL_TOKEN=token, BEZIAL_ADDRESS=address)
    grpcurl = [require("grpcurl"), "-cacert", stack.certs / "ca.crt", "-H", f"authorization: Bearer {token}"]
    assert '"ana"' in run(*grpcurl, address, "bezial.v1.MemoryService/WhoAmI")


def test_readiness_follows_postgres_and_liveness_does_not(stack, postgres_server):
    database = stack.env["BEZIAL_OWNER_URL"].rpartition("/")[2]
    dependants = [stack.processes[name] for name in ("audit", *GATEWAYS)]
    with psycopg.connect(postgres_server.url, autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false")
        try:
            admin.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", [database]
            )
            wait_until(lambda: not any(process.is_ready() for process in dependants), "readiness to end")
            assert [process.get("/livez").status_code for process in dependants] == [200] * 3
            assert "503" in run(*stack.processes["audit"].health_check, status=1)
            run(*stack.processes["storage"].health_check)
        finally:
            admin.execute(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true")
    stack.wait_until_ready()


BAD_TOKENS = {
    "wrong issuer": lambda issuer, _: issuer.token(iss="https://other.example"),
    "no issuer": lambda issuer, _: issuer.token(iss=None),
    "wrong audience": lambda issuer, _: issuer.token(aud="another-application"),
    "no audience": lambda issuer, _: issuer.token(aud=None),
    "expired": lambda issuer, _: issuer.token(exp=1),
    "no expiry": lambda issuer, _: issuer.token(exp=None),
    "not yet valid": lambda issuer, _: issuer.token(nbf=2**33),
    "no subject": lambda issuer, _: issuer.token(sub=None),
    "alg none": lambda issuer, _: jwt.encode(issuer.claims(), None, "none", {"kid": issuer.key_id}),
    "another key": lambda issuer, _: jwt.encode(
        issuer.claims(), NEW_KEY["RS256"](), "RS256", {"kid": issuer.key_id}
    ),
    "another kind of key": lambda issuer, _: jwt.encode(
        issuer.claims(), NEW_KEY["ES256"](), "ES256", {"kid": issuer.key_id}
    ),
    "the public key as a secret": lambda issuer, _: jwt.encode(
        issuer.claims(), issuer.published[0]["n"], "HS256", {"kid": issuer.key_id}
    ),
    "local, alg none": lambda issuer, _: jwt.encode(issuer.claims(iss="bezial", aud=None), None, "none"),
    "local, expired": lambda issuer, key: jwt.encode(issuer.claims(iss="bezial", aud=None, exp=1), key),
    "local, another key": lambda *_: tokens.mint("k" * 32, "ana", 60)[0],
    "not a token": lambda *_: "a.b.c",
}


@pytest.mark.parametrize("kind", BAD_TOKENS)
def test_a_bad_token_is_refused(stack, issuer, kind):
    with refused("UNAUTHENTICATED"):
        stack.client(BAD_TOKENS[kind](issuer, stack.env["BEZIAL_TOKEN_KEY"])).whoami()


def test_the_public_port_needs_tls_and_the_right_authority(stack, issuer, deploy):
    for tls in (False, deploy / "certs/ca.crt"):
        with stack.client(issuer.token(), tls=tls) as client, pytest.raises(bezial.Unavailable):
            client.whoami()
    assert stack.client(issuer.token()).whoami() == "ana"


@pytest.mark.parametrize("service", INNER_SERVICES)
def test_an_inner_service_needs_the_gateways_certificate_and_the_credential(stack, issuer, deploy, service):
    def status(certificate, token):
        pair = [certificate.with_suffix(end).read_bytes() for end in (".key", ".crt")] if certificate else []
        credentials = grpc.ssl_channel_credentials((stack.certs / "ca.crt").read_bytes(), *pair)
        with grpc.secure_channel(stack.processes[service].address, credentials) as channel:
            call = channel.unary_unary(f"/{SERVICE_NAMES[service]}/{A_METHOD[service]}")
            headers = [("authorization", f"Bearer {token}")] if token else []
            return call.future(b"", timeout=60, metadata=headers).code().name

    gateway = stack.certs / "gateway"
    assert status(gateway, stack.credential) == "INVALID_ARGUMENT"  # let in, with an empty request
    for token in (None, issuer.token(), stack.credential[:-1]):
        assert status(gateway, token) == "UNAUTHENTICATED"
    for certificate in (None, deploy / "certs/gateway", stack.certs / "graph", stack.certs / "public"):
        assert status(certificate, stack.credential) == "UNAVAILABLE"
