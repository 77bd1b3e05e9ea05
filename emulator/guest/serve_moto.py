"""Serves moto on a free loopback port, prints its URL, and ends when standard input closes."""

import contextlib
import io
import os
import sys
import threading

import loopback
import moto_accounts
import moto_appsync
import moto_cloud_map
import moto_cloudfront
import moto_ecs
import moto_edge
import moto_fixes
import moto_overhead
import moto_rds
import moto_services
from moto.awslambda.models import LambdaFunction
from moto.awslambda.utils import get_backend
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from werkzeug.exceptions import InternalServerError
from werkzeug.middleware.dispatcher import DispatcherMiddleware
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.test import run_wsgi_app
from werkzeug.wrappers import Request, Response

# moto's backends are not thread-safe: without this, two conditional writes of one key can both win.
ONE_AT_A_TIME = threading.Lock()


class KeepAliveHandler(WSGIRequestHandler):
    """Werkzeug's own handler closes the connection after every reply."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def run_wsgi(self) -> None:
        environ = self.make_environ()
        length = -1 if environ.get("wsgi.input_terminated") else int(environ.get("CONTENT_LENGTH") or 0)
        received = environ["wsgi.input"].read(length)
        environ["wsgi.input"] = io.BytesIO(received)
        is_long_poll = environ.get("HTTP_X_AMZ_TARGET") == "AmazonSQS.ReceiveMessage"
        try:
            with contextlib.nullcontext() if is_long_poll else ONE_AT_A_TIME:
                chunks, status, headers = run_wsgi_app(self.server.app, environ, buffered=True)
        except Exception as error:
            chunks, status, headers = run_wsgi_app(InternalServerError(repr(error)), environ, buffered=True)
        body = b"".join(chunks)
        if self.command != "HEAD":
            headers["Content-Length"] = str(len(body))
        head = "".join(f"{name}: {value}\r\n" for name, value in headers)
        self.wfile.write(f"HTTP/1.1 {status}\r\n{head}\r\n".encode("latin-1", "replace") + body)
        moto_overhead.note_served(len(received) + len(body))


@Request.application
def function_code(request: Request) -> Response:
    backend = get_backend(request.args["account"], request.args["region"])
    function = backend.get_function(request.path[1:], request.args["version"])
    layer = request.args.get("layer", type=int)
    return Response(getattr(function, "code_bytes", b"") if layer is None else function.layer_code[layer])


def main() -> None:
    # moto really delivers to HTTP subscriptions and API destinations.
    loopback.confine()
    # Even when told not to use Docker, it would start a container for a topic's, queue's or bucket's function.
    LambdaFunction._invoke_lambda = lambda *_args, **_kwargs: ("null", False, "")
    moto_fixes.apply()
    moto_appsync.apply()
    moto_cloud_map.apply()
    moto_ecs.apply()
    moto_edge.apply()
    moto_rds.apply()
    moto_services.apply()
    moto_overhead.apply()
    moto = moto_overhead.around(DomainDispatcherApplication(create_backend_app))
    app = DispatcherMiddleware(moto_accounts.around(moto_cloudfront.around(moto)), {"/_function-code": function_code})
    server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=KeepAliveHandler)
    os.environ["MOTO_PORT"] = str(server.port)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(f"http://127.0.0.1:{server.port}", flush=True)
    sys.stdin.read()
    os._exit(0)


main()
