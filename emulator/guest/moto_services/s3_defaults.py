"""Gives a new bucket the settings that S3 does. A create relies on those, and so does not send them."""

from typing import Any

from moto.s3.models import FakeBucket, PublicAccessBlock

create = FakeBucket.__init__


def create_with_defaults(bucket: FakeBucket, *arguments: Any, **named: Any) -> None:
    create(bucket, *arguments, **named)
    bucket.public_access_block = PublicAccessBlock("true", "true", "true", "true")
    bucket.ownership_rule = "BucketOwnerEnforced"


def apply() -> None:
    FakeBucket.__init__ = create_with_defaults
