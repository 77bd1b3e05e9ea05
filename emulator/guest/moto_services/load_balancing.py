"""Keeps the settings of load balancing that moto drops."""

from moto.elbv2 import models as elb

register = elb.FakeTargetGroup.register
health_of = elb.FakeTargetGroup.health_for
target_of = elb.FakeHealthStatus.target.fget


def register_with_zones(group: elb.FakeTargetGroup, targets: list[dict]) -> None:
    register(group, targets)
    for target in targets:
        group.targets[target["Id"]]["AvailabilityZone"] = target.get("AvailabilityZone")


def health_with_zone(group: elb.FakeTargetGroup, target: dict, *args: object) -> elb.FakeHealthStatus:
    health = health_of(group, target, *args)
    health.zone = group.targets.get(target["Id"], {}).get("AvailabilityZone")
    return health


def apply() -> None:
    elb.FakeTargetGroup.register, elb.FakeTargetGroup.health_for = register_with_zones, health_with_zone
    elb.FakeHealthStatus.target = property(lambda health: {**target_of(health), "AvailabilityZone": health.zone})
