import { pick } from 'es-toolkit/object';
import { same } from '../../../core/json';
import { asDeclared, sameOnce } from '../../kit/spelling';
import { type Tag, tagsFromMap, tagsToMap } from '../../kit/tags';
import { toFlag } from '../../kit/values';

// The service has no call that unsets an attribute, so one that leaves the template is set to its documented default.
// One that has no default here, such as a log bucket or a cookie's name, keeps its value.

type Defaults = Record<string, string>;

const isSameValue = sameOnce(toFlag);

/** Attributes have the form of tags. Gives those to send, or `undefined` when none would change. */
export function attributesToSend(
  before: Tag[] | undefined,
  after: Tag[] | undefined,
  defaults: Defaults,
): Tag[] | undefined {
  const had = tagsToMap(before);
  const wanted = { ...pick(defaults, Object.keys(had)), ...tagsToMap(after) };
  // The unchanged ones go along, because some are valid only together.
  return same({ ...had, ...wanted }, had) ? undefined : tagsFromMap(wanted);
}

/** The service lists every attribute, so this gives the live values of the declared ones. */
export async function liveAttributes(
  declared: Tag[] | undefined,
  describe: () => Promise<{ Attributes?: Partial<Tag>[] }>,
): Promise<Partial<Tag>[] | undefined> {
  if (!declared?.length) return undefined;
  const { Attributes = [] } = await describe();
  return declared.map(({ Key, Value }) => ({
    Key,
    Value: asDeclared(Value, Attributes.find((live) => live.Key === Key)?.Value, isSameValue),
  }));
}

export function loadBalancerDefaults({ Type = 'application', Scheme }: { Type?: string; Scheme?: string }): Defaults {
  return {
    'access_logs.s3.enabled': 'false',
    'access_logs.s3.prefix': '',
    'client_keep_alive.seconds': '3600',
    'connection_logs.s3.enabled': 'false',
    'connection_logs.s3.prefix': '',
    'deletion_protection.enabled': 'false',
    'dns_record.client_routing_policy': 'any_availability_zone',
    'health_check_logs.s3.enabled': 'false',
    'health_check_logs.s3.prefix': '',
    'idle_timeout.timeout_seconds': '60',
    'ipv6.deny_all_igw_traffic': String(Scheme === 'internal'),
    'load_balancing.cross_zone.enabled': String(Type === 'application'),
    'routing.http.desync_mitigation_mode': 'defensive',
    'routing.http.drop_invalid_header_fields.enabled': 'false',
    'routing.http.preserve_host_header.enabled': 'false',
    'routing.http.x_amzn_tls_kx.enabled': 'false',
    'routing.http.x_amzn_tls_version_and_cipher_suite.enabled': 'false',
    'routing.http.xff_client_port.enabled': 'false',
    'routing.http.xff_header_processing.mode': 'append',
    'routing.http2.enabled': 'true',
    'waf.fail_open.enabled': 'false',
    'zonal_shift.config.enabled': 'false',
  };
}

export function targetGroupDefaults({
  Protocol = '',
  TargetType,
}: {
  Protocol?: string;
  TargetType?: string;
}): Defaults {
  const hasUdp = Protocol.endsWith('UDP');
  return {
    'deregistration_delay.connection_termination.enabled': String(hasUdp),
    'deregistration_delay.timeout_seconds': '300',
    'lambda.multi_value_headers.enabled': 'false',
    'load_balancing.algorithm.anomaly_mitigation': 'off',
    'load_balancing.algorithm.type': 'round_robin',
    'load_balancing.cross_zone.enabled': 'use_load_balancer_configuration',
    'preserve_client_ip.enabled': String(TargetType !== 'ip' || !['TCP', 'TLS'].includes(Protocol)),
    'proxy_protocol_v2.enabled': 'false',
    'routing.http2.rst_stream_error_forwarding.enabled': 'false',
    'send_tcp_reset.on_deregistration.enabled': 'false',
    'send_tcp_reset.on_unhealthy.enabled': 'false',
    'slow_start.duration_seconds': '0',
    'stickiness.app_cookie.duration_seconds': '86400',
    'stickiness.enabled': 'false',
    'stickiness.lb_cookie.duration_seconds': '86400',
    ...(Protocol.startsWith('HTTP') && { 'stickiness.type': 'lb_cookie' }),
    'target_failover.on_deregistration': 'no_rebalance',
    'target_failover.on_unhealthy': 'no_rebalance',
    'target_group_health.dns_failover.minimum_healthy_targets.count': '1',
    'target_group_health.dns_failover.minimum_healthy_targets.percentage': 'off',
    'target_group_health.unhealthy_state_routing.minimum_healthy_targets.count': '1',
    'target_group_health.unhealthy_state_routing.minimum_healthy_targets.percentage': 'off',
    'target_health_state.unhealthy.connection_termination.enabled': String(!hasUdp),
    'target_health_state.unhealthy.draining_interval_seconds': '0',
    'waf.http2.traffic_inspection_behavior': 'inspect_immediately',
  };
}

/** Empty text turns off a header that the listener adds or renames. */
export function listenerDefaults(before: Tag[] = []): Defaults {
  const headers = before.filter(({ Key }) => /\.header_(name|value)$/.test(Key));
  return {
    ...Object.fromEntries(headers.map(({ Key }) => [Key, ''])),
    'routing.http.response.server.enabled': 'true',
    'tcp.idle_timeout.seconds': '350',
  };
}
