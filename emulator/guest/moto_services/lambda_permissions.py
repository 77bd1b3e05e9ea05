"""Turns each optional field of a function's permission into a condition, as Lambda does."""

from moto.awslambda.policy import Policy

CONDITIONS = {
    "EventSourceToken": ("StringEquals", "lambda:EventSourceToken"),
    "FunctionUrlAuthType": ("StringEquals", "lambda:FunctionUrlAuthType"),
    "InvokedViaFunctionUrl": ("Bool", "lambda:InvokedViaFunctionUrl"),
    "PrincipalOrgID": ("StringEquals", "aws:PrincipalOrgID"),
}

decode_policy = Policy.decode_policy


def decode_with_conditions(self: Policy, request: dict) -> Policy:
    given = {name: request.pop(name) for name in CONDITIONS if name in request}
    policy = decode_policy(self, request)
    for name, value in given.items():
        operator, key = CONDITIONS[name]
        tests = policy.statements[0].setdefault("Condition", {}).setdefault(operator, {})
        tests[key] = str(value).lower() if isinstance(value, bool) else value
    return policy


def apply() -> None:
    Policy.decode_policy = decode_with_conditions
