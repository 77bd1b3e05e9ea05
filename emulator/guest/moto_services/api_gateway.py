"""Adds the updates of a REST API's parts that moto lacks, and keeps the settings that it drops."""

import json

from moto.apigateway.models import RestAPI, Stage
from moto.apigateway.responses import APIGatewayResponse
from moto.core.utils import camelcase_to_underscores

FLAGS = ("apiKeyRequired", "requestParameters")
STAGE_FIELDS = ("clientCertificateId", "documentationVersion")

patch_stage = Stage.apply_operations
describe_stage = Stage.to_json
create_stage = APIGatewayResponse.create_stage
create_api = APIGatewayResponse.create_rest_api
patch_api = RestAPI.apply_patch_operations


def patched(current: object, operation: dict) -> object:
    """Gives the new value of the top-level field that the operation is about."""
    name, *entry = operation["path"].split("/")[1:]
    value, is_removal = operation.get("value"), operation["op"] == "remove"
    value = value == "true" if name in FLAGS else value
    if entry:
        key = entry[0].replace("~1", "/").replace("~0", "~")
        others = {other: item for other, item in (current or {}).items() if other != key}
        return others if is_removal else {**others, key: value}
    if name == "authorizationScopes":
        return [scope for scope in current or [] if scope != value] + ([] if is_removal else [value])
    return value


def patch(part: object, call: APIGatewayResponse) -> str:
    for operation in call._get_param("patchOperations"):
        field = camelcase_to_underscores(operation["path"].split("/")[1])
        setattr(part, field, patched(getattr(part, field), operation))
    return json.dumps(part.to_json())


def update_method(call: APIGatewayResponse) -> str:
    return patch(call.backend.get_method(*call.path.split("/")[2::2]), call)


def update_deployment(call: APIGatewayResponse) -> str:
    return patch(call.backend.get_deployment(*call.path.split("/")[2::2]), call)


def patch_whole_stage(stage: Stage, operations: list[dict]) -> Stage:
    for operation in operations:
        name = operation["path"][1:]
        if name in STAGE_FIELDS:
            vars(stage).setdefault("more_fields", {})[name] = operation.get("value")
        elif operation["op"] == "remove":
            stage.method_settings.pop(name, None)
        patch_stage(stage, [operation])
    return stage


def create_documented_stage(call: APIGatewayResponse) -> object:
    reply = create_stage(call)
    stage = call.backend.get_stage(call.path.split("/")[2], call._get_param("stageName"))
    stage.more_fields = {"documentationVersion": call._get_param("documentationVersion")}
    return reply


def create_api_with_media_types(call: APIGatewayResponse) -> tuple:
    status, headers, body = create_api(call)
    if status >= 300:
        return status, headers, body
    api = call.backend.get_rest_api(json.loads(body)["id"])
    api.binaryMediaTypes = call._get_param("binaryMediaTypes") or api.binaryMediaTypes
    return status, headers, json.dumps(api.to_dict())


def patch_whole_api(api: RestAPI, operations: list[dict]) -> None:
    for operation in operations:
        path, value = operation["path"], operation.get("value")
        if path.startswith("/binaryMediaTypes/"):
            api.binaryMediaTypes = list(patched(dict.fromkeys(api.binaryMediaTypes), operation))
        elif path == "/disableExecuteApiEndpoint":
            api.disableExecuteApiEndpoint = value == "true"
        elif path == "/minimumCompressionSize":
            api.minimum_compression_size = int(value) if value else None
        else:
            patch_api(api, [operation])


def apply() -> None:
    # moto drops an API's media types and a change of its compression, and reads "false" as true.
    APIGatewayResponse.create_rest_api = create_api_with_media_types
    RestAPI.apply_patch_operations = patch_whole_api
    APIGatewayResponse.update_method = update_method
    APIGatewayResponse.update_deployment = update_deployment
    # moto drops two fields of a stage, and cannot remove a method's settings.
    APIGatewayResponse.create_stage = create_documented_stage
    Stage.apply_operations = patch_whole_stage
    Stage.to_json = lambda stage: {**describe_stage(stage), **getattr(stage, "more_fields", {})}
