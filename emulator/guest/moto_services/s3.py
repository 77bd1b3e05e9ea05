"""Gives each grant of an ACL one permission, as S3 does. The SDK reads only one."""

from moto.s3.models import FakeAcl, FakeGrant

create_acl = FakeAcl.__init__


def create_with_single_grants(acl: FakeAcl, grants: list[FakeGrant] | None = None) -> None:
    create_acl(acl, [FakeGrant(grant.grantees, [one]) for grant in grants or [] for one in grant.permissions])


def apply() -> None:
    FakeAcl.__init__ = create_with_single_grants
