"""Blocks public access to a new bucket, as S3 does. A create relies on that, and so does not send the setting."""

from typing import Any

from moto.s3.models import FakeBucket, PublicAccessBlock

create = FakeBucket.__init__


def create_blocked(bucket: FakeBucket, *arguments: Any, **named: Any) -> None:
    create(bucket, *arguments, **named)
    bucket.public_access_block = PublicAccessBlock("true", "true", "true", "true")


def apply() -> None:
    FakeBucket.__init__ = create_blocked
