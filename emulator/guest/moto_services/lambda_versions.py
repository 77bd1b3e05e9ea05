"""Completes moto's versions and aliases. Provisioned concurrency is ready at once, and ends with its holder."""

import json
from urllib.parse import unquote

from moto.awslambda import urls
from moto.awslambda.exceptions import LambdaClientError
from moto.awslambda.models import LambdaStorage
from moto.awslambda.responses import LambdaResponse

list_versions = LambdaStorage.list_versions_by_function


def holder_of(call: LambdaResponse) -> object:
    name, qualifier = unquote(call.path.split("/")[-2]), call.querystring["Qualifier"][0]
    if qualifier.isdigit():
        return call.backend.get_function(name, qualifier)
    return call.backend.get_alias(qualifier, name)


def get_config(call: LambdaResponse) -> str:
    count = getattr(holder_of(call), "provisioned", None)
    if count is None:
        error = LambdaClientError("ProvisionedConcurrencyConfigNotFoundException", "No configuration was found.")
        error.code = 404
        raise error
    counts = {f"{kind}ProvisionedConcurrentExecutions": count for kind in ("Requested", "Available", "Allocated")}
    return json.dumps({**counts, "Status": "READY"})


def put_config(call: LambdaResponse) -> str:
    holder_of(call).provisioned = call.json_body["ProvisionedConcurrentExecutions"]
    return get_config(call)


def delete_config(call: LambdaResponse) -> str:
    holder_of(call).provisioned = None
    return "{}"


def list_versions_by_name_or_arn(storage: LambdaStorage, name_or_arn: str) -> list:
    return list_versions(storage, name_or_arn.split(":function:")[-1])


def apply() -> None:
    # moto lists no versions for a function's ARN.
    LambdaStorage.list_versions_by_function = list_versions_by_name_or_arn
    path = r"{0}/(?P<api_version>[^/]+)/functions/(?P<function_name>[\w_:%-]+)/provisioned-concurrency$"
    urls.url_paths[path] = LambdaResponse.dispatch
    LambdaResponse.get_provisioned_concurrency_config = get_config
    LambdaResponse.put_provisioned_concurrency_config = put_config
    LambdaResponse.delete_provisioned_concurrency_config = delete_config
