"""Makes a bucket report its ACL and its notifications as S3 does."""

from moto.core.responses import ActionResult
from moto.s3.models import FakeAcl, FakeGrant
from moto.s3.responses import S3Response

create_acl, serialized = FakeAcl.__init__, S3Response.serialized


def create_with_single_grants(acl: FakeAcl, grants: list[FakeGrant] | None = None) -> None:
    # The SDK reads only one permission of a grant.
    create_acl(acl, [FakeGrant(grant.grantees, [one]) for grant in grants or [] for one in grant.permissions])


def serialized_with_event_bridge(call: S3Response, reply: ActionResult) -> object:
    if call.data.get("Action") == "GetBucketNotificationConfiguration":
        stored = call.backend.get_bucket_notification_configuration(call.bucket_name)
        if stored and stored.event_bridge is not None:
            reply.result["EventBridgeConfiguration"] = {}
    return serialized(call, reply)


def apply() -> None:
    S3Response.serialized = serialized_with_event_bridge
    FakeAcl.__init__ = create_with_single_grants
