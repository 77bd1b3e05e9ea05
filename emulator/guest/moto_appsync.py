"""Gives moto's GraphQL APIs the data sources, functions and resolvers that it lacks. They are stored, and never run.

It also exports a schema as AppSync does.
"""

import json
from dataclasses import dataclass

from moto.appsync import urls
from moto.appsync.exceptions import AppSyncExceptions
from moto.appsync.models import GraphqlAPI, GraphqlSchema
from moto.appsync.responses import AppSyncResponse
from moto.moto_api._internal import mock_random

describe_api = GraphqlAPI.to_json
introspect = GraphqlSchema.get_introspection_schema


class Refusal(AppSyncExceptions):
    def __init__(self, status: int, name: str, message: str) -> None:
        super().__init__(name, message)
        self.code, self.description = status, json.dumps({"message": message})


def parts_of(api: GraphqlAPI) -> dict[str, dict]:
    """Each part is kept under its path below the API, which is also the end of its ARN."""
    return vars(api).setdefault("parts", {})


def find(api: GraphqlAPI, path: str) -> dict:
    if path not in parts_of(api):
        raise Refusal(404, "NotFoundException", f"GraphQL API {api.api_id} has no {path}.")
    return parts_of(api)[path]


def target_of(call: AppSyncResponse) -> tuple[GraphqlAPI, str]:
    api_id, path = call.path.removeprefix("/v1/apis/").split("/", 1)
    return call.appsync_backend.get_graphql_api(api_id), path


@dataclass
class Kind:
    # How the operations' names spell it.
    name: str
    # The fields of a reply that hold one, a list, its ARN, and the last step of its path.
    one: str
    many: str
    arn: str
    key: str

    def store(self, api: GraphqlAPI, path: str, fields: dict) -> str:
        if "dataSourceName" in fields:
            find(api, f"datasources/{fields['dataSourceName']}")
        for function_id in fields.get("pipelineConfig", {}).get("functions", []):
            find(api, f"functions/{function_id}")
        steps = path.split("/")
        of_resolver = {"typeName": steps[1], "kind": "UNIT"} if self.name == "resolver" else {}
        parts_of(api)[path] = {**of_resolver, **fields, self.key: steps[-1], self.arn: f"{api.arn}/{path}"}
        return json.dumps({self.one: parts_of(api)[path]})

    def create(self, call: AppSyncResponse) -> str:
        (api, folder), fields = target_of(call), json.loads(call.body)
        path = f"{folder}/{fields.get(self.key) or mock_random.get_random_hex(26)}"
        if path in parts_of(api):
            raise Refusal(400, "BadRequestException", f"{path} already exists in GraphQL API {api.api_id}.")
        return self.store(api, path, fields)

    def get(self, call: AppSyncResponse) -> str:
        return json.dumps({self.one: find(*target_of(call))})

    def update(self, call: AppSyncResponse) -> str:
        find(*target_of(call))
        return self.store(*target_of(call), json.loads(call.body))

    def delete(self, call: AppSyncResponse) -> str:
        api, path = target_of(call)
        find(api, path)
        del parts_of(api)[path]
        return "{}"

    def list(self, call: AppSyncResponse) -> str:
        api, folder = target_of(call)
        return json.dumps({self.many: [part for path, part in parts_of(api).items() if path.startswith(f"{folder}/")]})


KINDS = (
    Kind("data_source", "dataSource", "dataSources", "dataSourceArn", "name"),
    Kind("function", "functionConfiguration", "functions", "functionArn", "functionId"),
    Kind("resolver", "resolver", "resolvers", "resolverArn", "fieldName"),
)


def list_types(call: AppSyncResponse) -> str:
    api, _ = target_of(call)
    names = [node.name.value for node in api.graphql_schema.types] if api.graphql_schema else []
    return json.dumps({"types": [api.get_type(name, call.querystring["format"][0]) for name in names]})


def describe_with_own_urls(api: GraphqlAPI) -> dict:
    graphql, realtime = (f"{api.api_id}.appsync-{name}.{api.region}.amazonaws.com" for name in ("api", "realtime-api"))
    uris = {"GRAPHQL": f"https://{graphql}/graphql", "REALTIME": f"wss://{realtime}/graphql"}
    return {**describe_api(api), "uris": uris}


def export_schema(schema: GraphqlSchema, format_: str, include_directives: bool) -> str:
    """AppSync sorts types and fields by name, and keeps the directives on them, which moto drops."""
    if format_ != "SDL" or not include_directives:
        return introspect(schema, format_, include_directives)
    from graphql import parse, print_ast

    nodes = parse(schema.definition).definitions
    for node in nodes:
        if getattr(node, "fields", None):
            node.fields = tuple(sorted(node.fields, key=print_ast))
    return "\n\n".join(sorted(map(print_ast, nodes)))


def apply() -> None:
    GraphqlSchema.get_introspection_schema = export_schema
    for kind in KINDS:
        for verb in ("create", "get", "update", "delete", "list"):
            operation = f"list_{kind.name}s" if verb == "list" else f"{verb}_{kind.name}"
            setattr(AppSyncResponse, operation, lambda call, serve=getattr(kind, verb): serve(call))
    AppSyncResponse.list_types = list_types
    for folder in ("datasources", "functions", "types", "types/(?P<type_name>[^/]+)/resolvers"):
        for end in ("", "/(?P<name>[^/]+)"):
            urls.url_paths[f"{{0}}/v1/apis/(?P<api_id>[^/]+)/{folder}{end}$"] = AppSyncResponse.dispatch
    # moto gives every API the same address.
    GraphqlAPI.to_json = describe_with_own_urls
