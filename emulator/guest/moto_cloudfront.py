"""Completes moto's CloudFront, which drops much of a distribution's configuration and lacks policies and identities.

CloudFront returns a configuration as it was sent, so this keeps each one as XML and does not parse it. That also
makes it independent of moto's own parser, which differs between the versions that the local cloud supports.
"""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone

import moto_accounts
from moto.cloudfront.models import Distribution, cloudfront_backends, random_id
from moto.moto_api._internal import mock_random
from werkzeug.wrappers import Request, Response

IDENTITY = "CloudFrontOriginAccessIdentity"
# The name of each kind that moto lacks, by its path.
KINDS = {
    "origin-access-identity/cloudfront": IDENTITY,
    "cache-policy": "CachePolicy",
    "origin-request-policy": "OriginRequestPolicy",
    "response-headers-policy": "ResponseHeadersPolicy",
}
PATH = re.compile(rf"/2020-05-31/(distribution|{'|'.join(KINDS)})(?:/([^/]+)(/.+)?)?")

create_distribution = Distribution.__init__


def element(name: str, *content: object) -> str:
    return f"<{name}>{''.join(map(str, content))}</{name}>"


def content_of(name: str, xml: str) -> str:
    """Returns what the first element with this name holds."""
    found = re.search(rf"<{name}(?: [^>]*)?>(.*?)</{name}>", xml, re.DOTALL)
    return found[1] if found else ""


def with_content(name: str, xml: str, content: str) -> str:
    return re.sub(rf"(<{name}(?: [^>]*)?>).*?(</{name}>)", lambda tag: tag[1] + content + tag[2], xml, flags=re.DOTALL)


def stored(kind: str) -> dict:
    """It is kept in moto's backend, so that a reset empties it."""
    return vars(cloudfront_backends[moto_accounts.current_account]["aws"]).setdefault(f"stored{kind}", {})


def error(status: int, code: str, message: str) -> Response:
    detail = element("Error", element("Type", "Sender"), element("Code", code), element("Message", message))
    return Response(element("ErrorResponse", detail), status, mimetype="text/xml")


@dataclass
class Resource:
    kind: str
    id: str
    canonical_user: str
    config: str = ""
    etag: str = ""
    modified: str = ""

    def configure(self, config: str) -> None:
        self.config, self.etag, self.modified = config, random_id(), datetime.now(timezone.utc).strftime("%FT%TZ")

    def fields(self) -> str:
        if self.kind == IDENTITY:
            return element("Id", self.id) + element("S3CanonicalUserId", self.canonical_user)
        return element("Id", self.id) + element("LastModifiedTime", self.modified)

    def whole(self) -> str:
        return element(self.kind, self.fields(), element(f"{self.kind}Config", self.config))

    def summary(self) -> str:
        if self.kind == IDENTITY:
            return element(f"{IDENTITY}Summary", self.fields(), element("Comment", content_of("Comment", self.config)))
        return element(f"{self.kind}Summary", element("Type", "custom"), self.whole())

    def reply(self, status: int = 200, only_config: bool = False) -> Response:
        xml = element(f"{self.kind}Config", self.config) if only_config else self.whole()
        return Response(xml, status, {"ETag": self.etag}, mimetype="text/xml")


def serve_collection(request: Request, kind: str) -> Response:
    resources = stored(kind)
    if request.method == "GET":
        items = element("Items", *(resource.summary() for resource in resources.values()))
        return Response(element(f"{kind}List", element("Quantity", len(resources)), items), mimetype="text/xml")
    config = content_of(f"{kind}Config", request.get_data(as_text=True))
    key = "CallerReference" if kind == IDENTITY else "Name"
    if any(content_of(key, other.config) == content_of(key, config) for other in resources.values()):
        return error(409, f"{kind}AlreadyExists", f"Another {kind} with this {key} already exists.")
    resource_id = f"E{random_id()}" if kind == IDENTITY else str(mock_random.uuid4())
    resource = resources[resource_id] = Resource(kind, resource_id, mock_random.get_random_hex(96))
    resource.configure(config)
    return resource.reply(201)


def serve_resource(request: Request, kind: str, resource_id: str) -> Response:
    resource = stored(kind).get(resource_id)
    if not resource:
        return error(404, f"NoSuch{kind}", f"The specified {kind} does not exist.")
    if request.method == "GET":
        return resource.reply(only_config=request.path.endswith("/config"))
    if request.headers.get("If-Match") != resource.etag:
        return error(412, "PreconditionFailed", "The If-Match version is not the current one.")
    if request.method == "DELETE":
        del stored(kind)[resource_id]
        return Response(status=204)
    resource.configure(content_of(f"{kind}Config", request.get_data(as_text=True)))
    return resource.reply()


def without_origin_groups(body: str) -> str:
    """moto refuses a behavior whose target is a group, so it is given each group's first member."""
    for group in re.findall("<OriginGroup>.*?</OriginGroup>", body, re.DOTALL):
        name, member = (element("TargetOriginId", content_of(field, group)) for field in ("Id", "OriginId"))
        body = body.replace(name, member)
    return body


def serve_distribution(request: Request, moto: Callable, distribution_id: str) -> Response:
    body = request.get_data(as_text=True)
    sent = without_origin_groups(body).encode()
    environ = {**request.environ, "wsgi.input": io.BytesIO(sent), "CONTENT_LENGTH": str(len(sent))}
    reply = Response.from_app(moto, environ, buffered=True)
    if reply.status_code >= 300:
        return reply
    xml, configs = reply.get_data(as_text=True), stored("Distribution")
    if config := content_of("DistributionConfig", body):
        distribution_id = distribution_id or content_of("Id", xml)
        configs[distribution_id] = config
    if distribution_id in configs:
        xml = with_content("DistributionConfig", xml, configs[distribution_id])
    # The SDKs' waiters for an invalidation look for AWS's spelling.
    reply.set_data(xml.replace("<Status>COMPLETED<", "<Status>Completed<"))
    return reply


def create_with_valid_arn(distribution: Distribution, *args: object, **kwargs: object) -> None:
    create_distribution(distribution, *args, **kwargs)
    distribution.arn = re.sub(":cloudfront:+", ":cloudfront::", distribution.arn)


def around(moto: Callable) -> Callable:
    """Returns a WSGI application that passes every other call to moto."""
    Distribution.__init__ = create_with_valid_arn

    def application(environ: dict, start_response: Callable) -> object:
        is_cloudfront = "/cloudfront/aws4_request" in environ.get("HTTP_AUTHORIZATION", "")
        route = is_cloudfront and PATH.fullmatch(environ["PATH_INFO"])
        if not route:
            return moto(environ, start_response)
        request, (path, resource_id, _) = Request(environ), route.groups()
        if path == "distribution":
            reply = serve_distribution(request, moto, resource_id)
        elif resource_id:
            reply = serve_resource(request, KINDS[path], resource_id)
        else:
            reply = serve_collection(request, KINDS[path])
        return reply(environ, start_response)

    return application
