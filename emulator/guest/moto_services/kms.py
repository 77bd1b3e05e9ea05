"""Makes a key keep its rotation period."""

import json

from moto.kms.responses import KmsResponse

USUAL_DAYS = 365

enable_key_rotation, get_key_rotation_status = KmsResponse.enable_key_rotation, KmsResponse.get_key_rotation_status


def enable_with_period(call: KmsResponse) -> str:
    reply = enable_key_rotation(call)
    key = call.kms_backend.describe_key(call._get_param("KeyId"))
    key.rotation_days = call._get_param("RotationPeriodInDays") or USUAL_DAYS
    return reply


def get_status_with_period(call: KmsResponse) -> str:
    status = json.loads(get_key_rotation_status(call))
    if status["KeyRotationEnabled"]:
        key = call.kms_backend.describe_key(call._get_param("KeyId"))
        status["RotationPeriodInDays"] = getattr(key, "rotation_days", USUAL_DAYS)
    return json.dumps(status)


def apply() -> None:
    KmsResponse.enable_key_rotation, KmsResponse.get_key_rotation_status = enable_with_period, get_status_with_period
