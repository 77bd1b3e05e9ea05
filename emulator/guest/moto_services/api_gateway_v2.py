"""Keeps the address type of an HTTP or WebSocket API, and a stage's deployment, which moto drops."""

import json
from typing import Callable

from moto.apigatewayv2.models import Api, Stage
from moto.apigatewayv2.responses import ApiGatewayV2Response

describe_api, describe_stage = Api.to_json, Stage.to_json


def keeping_address_type(write: Callable[[ApiGatewayV2Response], tuple]) -> Callable[[ApiGatewayV2Response], tuple]:
    def serve(call: ApiGatewayV2Response) -> tuple:
        status, headers, body = write(call)
        api = call.apigatewayv2_backend.get_api(json.loads(body)["apiId"])
        api.address_type = json.loads(call.body).get("ipAddressType", api.address_type)
        return status, headers, json.dumps(api.to_json())

    return serve


def apply() -> None:
    Api.address_type = "ipv4"
    Api.to_json = lambda api: {**describe_api(api), "ipAddressType": api.address_type}
    Stage.to_json = lambda stage: {**describe_stage(stage), "deploymentId": stage.config.get("deploymentId")}
    ApiGatewayV2Response.create_api = keeping_address_type(ApiGatewayV2Response.create_api)
    ApiGatewayV2Response.update_api = keeping_address_type(ApiGatewayV2Response.update_api)
