"""Lists the description of a rule whose peer is a security group, which moto keeps and leaves out."""

from moto.ec2.models.security_groups import SecurityGroupRule


def apply() -> None:
    SecurityGroupRule.description = property(lambda rule: {**rule.source_group, **rule.ip_range}.get("Description"))
