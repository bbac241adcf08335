"""The HTTP protocol of Snowflake's drivers, and /control, for reading the log and injecting faults."""

import contextlib
import gzip
import json
import re
import threading
import traceback
import uuid
from base64 import b64encode
from concurrent.futures import Future
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from server import results
from server.catalog import Account, Relation
from server.session import TOO_MANY_WAITERS, Session
from server.statements import execute_statement
from server.text import SqlError, parse_name

PASSWORD = "loopback-only"
TOKEN = "loopback-token"
CLIENT = "Basic " + b64encode(b"loopback-client:loopback-secret").decode()
PARAMETERS = [
    {"name": "AUTOCOMMIT", "value": True},
    {"name": "CLIENT_TELEMETRY_ENABLED", "value": False},
    {"name": "CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", "value": 3600},
]


INJECTED_ERRORS = {
    "fail": (603, "XX000", "SQL execution internal error"),
    "deny": (3001, "42501", "SQL access control error:\nInsufficient privileges to operate on it"),
    "too_many_waiters": TOO_MANY_WAITERS,
    "duplicate_key": (100103, "22000", "Duplicate field key 'private'"),
}


def list_parameters(session):
    return [*PARAMETERS, {"name": "TIMEZONE", "value": session.parameters.get("TIMEZONE", "UTC")}]


def make_success_response(data=None):
    return {"success": True, "data": data}


def make_failure_response(code, message, state="08001"):
    data = {"errorCode": f"{code:06}", "sqlState": state, "queryId": str(uuid.uuid4())}
    return {"success": False, "code": f"{code:06}", "message": message, "data": data}


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.account = Account()
        self.sessions = {}
        self.responses = {}
        self.running = {}
        self.log = []
        self.faults = []
        self.chunks = {}
        self.account_parameters = {}  # for every user but the tests' own
        self.is_token_expired = False
        self.released = threading.Event()
        self.state_lock = threading.Lock()

    def handle_error(self, request, client_address):
        """Tests kill clients deliberately, and errors in statements are sent as responses."""

    def handle_login(self, query, body):
        data = body["data"]
        self.log.append({"login": data | query})
        is_key_pair = data.get("AUTHENTICATOR") == "SNOWFLAKE_JWT"
        if not is_key_pair and data.get("PASSWORD") != PASSWORD and data.get("TOKEN") != TOKEN:
            return make_failure_response(390100, "Incorrect username or password was specified.")
        if data.get("TOKEN") == TOKEN and self.is_token_expired:
            return make_failure_response(390318, "OAuth access token expired.")
        keys = ("databaseName", "schemaName", "warehouse", "roleName")
        login = [(parse_name(query.get(key, "")) or [None])[0] for key in keys]
        token = uuid.uuid4().hex
        parameters = data.get("SESSION_PARAMETERS") or {}
        if parameters.get("CLIENT_VALIDATE_DEFAULT_PARAMETERS") and not self.has_objects(
            *login[:3]
        ):
            return make_failure_response(
                390201, "The requested object does not exist or not authorized.", "08004"
            )
        user = data.get("LOGIN_NAME")
        defaults = {} if user == "tests" else dict(self.account_parameters)
        session = self.sessions[token] = Session(self.account, login, user, parameters, defaults)
        granted = {"token": token, "masterToken": token, "sessionId": len(self.log)}
        info = dict(
            zip(("databaseName", "schemaName", "warehouseName", "roleName"), login, strict=True)
        )
        return make_success_response(
            granted | {"parameters": list_parameters(session), "sessionInfo": info}
        )

    def has_objects(self, database, schema, warehouse):
        schemas = self.account.databases.get(database)
        has_schema = schemas is not None and schema in (None, *schemas)
        return warehouse != "MISSING" and (database is None or has_schema)

    def handle_logout(self, token):
        with self.account.changed:
            if session := self.sessions.pop(token, None):
                session.aborted.set()
                session.close_session()
        return make_success_response()

    def take_fault(self, sql):
        with self.state_lock:
            for fault in self.faults:
                if re.search(fault["at"], sql, re.I | re.S):
                    fault["skip"] -= 1
                    if fault["skip"] < 0:
                        self.faults.remove(fault)
                        return fault["action"]
        return None

    def handle_query(self, token, request_id, body):
        """A request that is resent with the same id gets the first one's response."""
        with self.state_lock:
            is_repeat = request_id in self.responses
            response = self.responses.setdefault(request_id, Future())
        if is_repeat:
            return response.result()
        fault = self.take_fault(body["sqlText"])
        if fault == "end_session":
            self.handle_logout(token)
        response.set_result(self.execute_request(token, request_id, body, fault))
        if fault == "disconnect":
            raise ConnectionError
        return "garbled" if fault == "lose_answer" else response.result()

    def execute_request(self, token, request_id, body, fault):
        if not (session := self.sessions.get(token)):
            return make_failure_response(390111, "Session no longer exists. New login required.")
        session.aborted.clear()
        self.running[request_id] = session
        tag = (session.parameters | (body.get("parameters") or {})).get("QUERY_TAG")
        entry = {"sql": body["sqlText"], "tag": tag, "warehouse": session.warehouse}
        released = self.released
        self.log.append(entry | {"in_transaction": session.in_transaction, "fault": fault})
        try:
            while fault == "hold" and not released.wait(0.02):
                session.check_abort_flag()
            if fault in INJECTED_ERRORS:
                raise SqlError(*INJECTED_ERRORS[fault])
            result = execute_statement(session, body["sqlText"], body.get("describeOnly"))
            if fault == "omit_counts":
                result = results.make_status_result()
            if fault in ("download", "truncate_download"):
                path = f"/chunks/{request_id}"
                url = f"http://127.0.0.1:{self.server_port}{path}"
                self.chunks[path] = results.split_result(result, url, fault != "download")
            metadata = {"queryId": str(uuid.uuid4()), "parameters": list_parameters(session)}
            return make_success_response(result | metadata)
        except SqlError as error:
            return make_failure_response(error.code, str(error), error.state)
        except Exception:
            return make_failure_response(
                603, f"the test server failed: {traceback.format_exc()}", "XX000"
            )
        finally:
            del self.running[request_id]

    def handle_abort(self, body):
        self.log.append({"abort": body["requestId"]})
        if session := self.running.get(body["requestId"]):
            session.aborted.set()
        return make_success_response()

    def handle_control(self, body):
        if "fault" in body:
            self.faults.append(body["fault"])
        if body.get("release") or body.get("reset"):
            # The new event is for statements that are held later.
            released, self.released = self.released, threading.Event()
            released.set()
        if body.get("reset"):
            self.faults.clear()
            self.responses.clear()
            self.log.clear()
            self.chunks.clear()
            self.account_parameters.clear()
            self.is_token_expired = False
        self.account_parameters |= body.get("parameters", {})
        self.is_token_expired |= body.get("expire_token", False)
        if "add_views" in body:
            database, count = body["add_views"]
            views = {f"V{number}": Relation([]) for number in range(count)}
            self.account.databases[database]["MAIN"].relations |= views
        for token, session in list(self.sessions.items()):
            if session.user == body.get("end_sessions_of", ""):
                self.handle_logout(token)
        return self.log if body.get("log") else []


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def log_message(self, format, *arguments):
        pass

    def route_request(self, content):
        server, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        token = self.headers.get("Authorization", "").removeprefix("Snowflake Token=").strip('"')
        match address.path:
            case "/session/v1/login-request":
                return server.handle_login(query, json.loads(content))
            case "/queries/v1/query-request":
                return server.handle_query(token, query["requestId"], json.loads(content))
            case "/queries/v1/abort-request":
                return server.handle_abort(json.loads(content))
            case "/session":
                return server.handle_logout(token)
            case "/oauth/token-request":
                presented_tokens = (token, dict(parse_qsl(content.decode())).get("refresh_token"))
                valid = presented_tokens == (CLIENT, "loopback-refresh")
                return {"access_token": TOKEN} if valid else {"error": "invalid_grant"}
            case "/control":
                return server.handle_control(json.loads(content))
        server.log.append({"other": address.path})
        return make_success_response()

    def do_GET(self):
        chunk = self.server.chunks[urlsplit(self.path).path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(chunk)))
        self.end_headers()
        self.wfile.write(chunk)

    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            content = gzip.decompress(content)
        self.close_connection = True
        with contextlib.suppress(ConnectionError):
            response = json.dumps(self.route_request(content)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(response)))
            self.end_headers()
            self.wfile.write(response)
            self.close_connection = False
