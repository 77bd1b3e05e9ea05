"""Adds a budget's update, subscribers and tags, which moto lacks."""

import json

from moto.budgets.exceptions import DuplicateRecordException, NotFoundException
from moto.budgets.models import Budget, Notification
from moto.budgets.responses import BudgetsResponse

create_budget = BudgetsResponse.create_budget


def find(call: BudgetsResponse, name: str) -> Budget:
    account = call._get_param("AccountId") or call.current_account
    call.backend.describe_budget(account, name)
    return call.backend.budgets[account][name]


def tags_of(call: BudgetsResponse) -> dict[str, str]:
    return find(call, call._get_param("ResourceARN").split(":budget/", 1)[1]).tags


def as_map(tags: list[dict] | None) -> dict[str, str]:
    return {tag["Key"]: tag["Value"] for tag in tags or []}


def create_tagged_budget(call: BudgetsResponse) -> str:
    reply = create_budget(call)
    find(call, call._get_param("Budget")["BudgetName"]).tags = as_map(call._get_param("ResourceTags"))
    return reply


def update_budget(call: BudgetsResponse) -> str:
    wanted = call._get_param("NewBudget")
    find(call, wanted["BudgetName"]).budget = Budget(wanted, []).budget
    return "{}"


def matching(budget: Budget, details: dict) -> list[Notification]:
    usual = {"ThresholdType": "PERCENTAGE"}
    return [each for each in budget.notifications if {**usual, **each.details} == {**usual, **details}]


def add_notification(budget: Budget, details: dict, subscribers: list) -> None:
    if matching(budget, details):
        raise DuplicateRecordException("notification", budget.budget["BudgetName"])
    budget.notifications.append(Notification(details, subscribers))


def delete_notification(budget: Budget, details: dict) -> None:
    budget.notifications = [each for each in budget.notifications if each not in matching(budget, details)]


def describe_subscribers(call: BudgetsResponse) -> str:
    found = matching(find(call, call._get_param("BudgetName")), call._get_param("Notification"))
    if not found:
        raise NotFoundException("Unable to get subscribers - the notification doesn't exist.")
    return json.dumps({"Subscribers": found[0].subscribers})


def list_tags(call: BudgetsResponse) -> str:
    return json.dumps({"ResourceTags": [{"Key": key, "Value": value} for key, value in tags_of(call).items()]})


def tag(call: BudgetsResponse) -> str:
    tags_of(call).update(as_map(call._get_param("ResourceTags")))
    return "{}"


def untag(call: BudgetsResponse) -> str:
    for key in call._get_param("ResourceTagKeys"):
        tags_of(call).pop(key, None)
    return "{}"


def apply() -> None:
    Budget.add_notification, Budget.delete_notification = add_notification, delete_notification
    BudgetsResponse.create_budget, BudgetsResponse.update_budget = create_tagged_budget, update_budget
    BudgetsResponse.describe_subscribers_for_notification = describe_subscribers
    BudgetsResponse.list_tags_for_resource = list_tags
    BudgetsResponse.tag_resource, BudgetsResponse.untag_resource = tag, untag
