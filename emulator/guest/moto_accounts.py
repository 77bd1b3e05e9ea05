"""Tells moto whose call it is, and keeps an account from using another's buckets as if they were its own."""

import io
import json
import re
from collections.abc import Callable
from urllib.parse import unquote

from moto.s3.models import s3_backends
from werkzeug.wrappers import Response

HOME = "123456789012"
ACCOUNT_HEADER = "HTTP_X_MOTO_ACCOUNT_ID"
SCOPE = re.compile(r"Credential=([^/]+)/\d{8}/([\w-]*)/([\w-]+)/")
CODE_BUCKET = re.compile(rb'"S3Bucket": ?"([^"]+)"')
DENIED = "<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"

# Calls are served one at a time, so this is the account of the call that is being served.
current_account = HOME


def owner_of(bucket: str) -> str | None:
    return s3_backends.bucket_accounts.get(bucket, (None, None))[1]


def refuse_foreign(environ: dict, bucket: str) -> Response | None:
    """The gateway reads the header, and sends the call again if the bucket's policy allows it."""
    owner = owner_of(bucket)
    if owner in (None, current_account) or "HTTP_X_LOCAL_ADMITTED" in environ:
        return None
    return Response(DENIED, 403, {"x-local-foreign-bucket": f"{owner} {bucket}"})


def check_s3(environ: dict) -> Response | None:
    bucket, _, key = environ["PATH_INFO"][1:].partition("/")
    query = environ.get("QUERY_STRING", "")
    if environ["REQUEST_METHOD"] == "PUT" and not key and not query:
        return None
    owner = owner_of(bucket)
    if owner and environ.get("HTTP_X_AMZ_EXPECTED_BUCKET_OWNER", owner) != owner:
        return Response(DENIED, 403, mimetype="application/xml")
    source = unquote(environ.get("HTTP_X_AMZ_COPY_SOURCE", "")).lstrip("/").partition("/")[0]
    return refuse_foreign(environ, bucket) or refuse_foreign(environ, source)


def check_code(environ: dict, region: str) -> Response | None:
    body = environ["wsgi.input"].read()
    environ["wsgi.input"] = io.BytesIO(body)
    named = CODE_BUCKET.search(body)
    bucket = named[1].decode() if named else ""
    owner = owner_of(bucket)
    if not owner or s3_backends[owner]["aws"].get_bucket(bucket).region_name == region:
        return refuse_foreign(environ, bucket)
    message = f"Error occurred while GetObject. S3 Error Code: PermanentRedirect. The bucket is not in {region}."
    return Response(json.dumps({"message": message}), 400, {"x-amzn-errortype": "InvalidParameterValueException"})


def around(moto: Callable) -> Callable:
    def application(environ: dict, start_response: Callable) -> object:
        global current_account
        scope = SCOPE.search(environ.get("HTTP_AUTHORIZATION", ""))
        key, region, service = scope.groups() if scope else ("", "", "s3")
        # The gateway names the account. The local cloud's own services call moto directly, with an administrator's key.
        is_from_gateway = ACCOUNT_HEADER in environ
        if not is_from_gateway and re.fullmatch(r"local\d{12}", key):
            environ[ACCOUNT_HEADER] = key.removeprefix("local")
        current_account = environ.get(ACCOUNT_HEADER, HOME)
        refusal = None
        if is_from_gateway and service == "s3":
            refusal = check_s3(environ)
        elif is_from_gateway and service == "lambda":
            refusal = check_code(environ, region)
        return (refusal or moto)(environ, start_response)

    return application
