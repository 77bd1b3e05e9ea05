"""Makes a CodeBuild project keep all of its settings, and adds its updates and webhook, which moto lacks."""

import json

from moto.codebuild.exceptions import ResourceNotFoundException
from moto.codebuild.responses import CodeBuildResponse

DEFAULTS = {"timeoutInMinutes": 60, "queuedTimeoutInMinutes": 480, "projectVisibility": "PRIVATE"}

create_project = CodeBuildResponse.create_project


def find(call: CodeBuildResponse, name: str) -> dict:
    for project in call.codebuild_backend.batch_get_projects([name]):
        return project
    raise ResourceNotFoundException(f"Project cannot be found: {name}")


def update_project(call: CodeBuildResponse) -> str:
    settings = json.loads(call.body)
    project = find(call, settings["name"])
    if "badgeEnabled" in settings:
        project["badge"] = {"badgeEnabled": settings.pop("badgeEnabled")}
    project.update(settings)
    return json.dumps({"project": project})


def create_whole_project(call: CodeBuildResponse) -> str:
    create_project(call)
    find(call, call._get_param("name")).update(DEFAULTS)
    return update_project(call)


def update_visibility(call: CodeBuildResponse) -> str:
    settings = json.loads(call.body)
    find(call, settings.pop("projectArn")).update({"resourceAccessRole": None, **settings})
    return call.body


def create_webhook(call: CodeBuildResponse) -> str:
    settings = json.loads(call.body)
    project = find(call, settings.pop("projectName"))
    project["webhook"] = {**project.get("webhook", {}), **settings}
    return json.dumps({"webhook": project["webhook"]})


def project_with_webhook(call: CodeBuildResponse) -> dict:
    project = find(call, call._get_param("projectName"))
    if "webhook" not in project:
        raise ResourceNotFoundException(f"Project {project['name']} has no webhook.")
    return project


def update_webhook(call: CodeBuildResponse) -> str:
    project_with_webhook(call)
    return create_webhook(call)


def delete_webhook(call: CodeBuildResponse) -> str:
    del project_with_webhook(call)["webhook"]
    return "{}"


def apply() -> None:
    CodeBuildResponse.create_project, CodeBuildResponse.update_project = create_whole_project, update_project
    CodeBuildResponse.update_project_visibility = update_visibility
    CodeBuildResponse.create_webhook, CodeBuildResponse.update_webhook = create_webhook, update_webhook
    CodeBuildResponse.delete_webhook = delete_webhook
