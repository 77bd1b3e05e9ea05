"""Makes a function keep its LoggingConfig, which the CDK sets for each function that has a log group."""

from typing import Any

from moto.awslambda.models import LambdaFunction

create, update = LambdaFunction.__init__, LambdaFunction.update_configuration
get_configuration = LambdaFunction.get_configuration


def create_with_logging(function: LambdaFunction, account_id: str, spec: dict[str, Any], *rest: Any, **named: Any) -> None:
    function.logging = spec.get("LoggingConfig", {})
    create(function, account_id, spec, *rest, **named)


def update_with_logging(function: LambdaFunction, changes: dict[str, Any]) -> dict[str, Any]:
    function.logging = changes.get("LoggingConfig", function.logging)
    return update(function, changes)


def configuration_with_logging(function: LambdaFunction, on_create: bool = False) -> dict[str, Any]:
    defaults = {"LogFormat": "Text", "LogGroup": f"/aws/lambda/{function.function_name}"}
    return {**get_configuration(function, on_create), "LoggingConfig": {**defaults, **function.logging}}


def apply() -> None:
    LambdaFunction.__init__ = create_with_logging
    LambdaFunction.update_configuration = update_with_logging
    LambdaFunction.get_configuration = configuration_with_logging
