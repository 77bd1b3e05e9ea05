import { listener } from '../../../../../functions/providers/aws/load-balancing/listener';
import { listenerCertificate } from '../../../../../functions/providers/aws/load-balancing/listener-certificate';
import { loadBalancer } from '../../../../../functions/providers/aws/load-balancing/load-balancer';
import { targetGroup } from '../../../../../functions/providers/aws/load-balancing/target-group';
import { tagsFromMap, tagsToMap } from '../../../../../functions/providers/kit/tags';
import { resource } from '../../../../support/stacks';
import { Rehearsal, refused } from '../../../engine/rehearsal';
import { awsError, drive, recordOf, succeeded } from '../../harness/drive';
import { inTurn, mockedService, operations, operationsOf, writes } from '../../harness/mocked';

const elb = mockedService('elastic-load-balancing-v2');

const ARN = 'arn:aws:elasticloadbalancing:us-east-1:123456789012';
const [LoadBalancerArn, TargetGroupArn] = [`${ARN}:loadbalancer/app/web/1`, `${ARN}:targetgroup/web/2`];
const ListenerArn = `${ARN}:listener/app/web/1/3`;
const DefaultActions = [{ Type: 'forward', TargetGroupArn }];

const [balancers, groups] = [operationsOf(loadBalancer, LoadBalancerArn), operationsOf(targetGroup, TargetGroupArn)];
const [listeners, certificates] = [operationsOf(listener, ListenerArn), operationsOf(listenerCertificate, 'id')];

const balancerIn = (Code: string, Reason?: string) => ({
  LoadBalancers: [
    {
      LoadBalancerArn,
      LoadBalancerName: 'web',
      DNSName: 'web.example.com',
      CanonicalHostedZoneId: 'Z1',
      SecurityGroups: ['sg-1'],
      State: { Code, Reason },
    },
  ],
});

test.each([
  ['LoadBalancer', balancers, { Name: 'web' }, balancerIn('active')],
  ['TargetGroup', groups, { Name: 'web' }, { TargetGroups: [{ TargetGroupArn }] }],
  ['Listener', listeners, { LoadBalancerArn, Port: 80, DefaultActions }, { Listeners: [{ ListenerArn, Port: 80 }] }],
])('an equal %s is never adopted, although its create would return it', async (kind, resource, properties, reply) => {
  elb.on(`Describe${kind}s`).resolves(reply);
  elb.on(`Create${kind}`).resolves(reply);
  const outcome = await resource.create(properties, { freshName: false });
  expect(String(outcome.error)).toMatch(/already exists, and this stack did not create it/);
  expect([writes(outcome), outcome.callbackContext.tracked]).toEqual([[], undefined]);
});

describe('a load balancer', () => {
  const protectedOne = { Name: 'web', LoadBalancerAttributes: tagsFromMap({ 'deletion_protection.enabled': 'true' }) };
  beforeEach(() => elb.on('CreateLoadBalancer').resolves(balancerIn('provisioning')));

  test("is waited for until it is active, and has CloudFormation's attributes", async () => {
    const unseen = awsError('LoadBalancerNotFoundException');
    elb.on('DescribeLoadBalancers').callsFake(inTurn(unseen, balancerIn('provisioning'), balancerIn('active')));
    const outcome = await balancers.create({ Name: 'web' });
    expect(outcome.tasks).toBe(3);
    expect(succeeded(outcome).attributes).toEqual({
      CanonicalHostedZoneID: 'Z1',
      DNSName: 'web.example.com',
      LoadBalancerArn,
      LoadBalancerFullName: 'app/web/1',
      LoadBalancerName: 'web',
      SecurityGroups: ['sg-1'],
    });
  });

  test("that fails gives AWS's reason, and is left unprotected for the cleanup", async () => {
    elb.on('DescribeLoadBalancers').resolves(balancerIn('failed', 'The subnet has no free address'));
    const outcome = await balancers.create(protectedOne);
    expect(String(outcome.error)).toContain('The subnet has no free address');
    expect(outcome.callbackContext.tracked.physicalId).toBe(LoadBalancerArn);
    expect(operations(outcome)).not.toContain('ModifyLoadBalancerAttributes');
  });

  test('retries while a new bucket policy does not yet allow its logs', async () => {
    const denied = awsError('InvalidConfigurationRequestException', 'Access Denied for bucket: logs.');
    elb.on('ModifyLoadBalancerAttributes').callsFake(inTurn(denied, {}));
    const LoadBalancerAttributes = tagsFromMap({ 'access_logs.s3.enabled': 'true' });
    expect(await balancers.update({}, { LoadBalancerAttributes })).toMatchObject({ status: 'done', tasks: 2 });
  });

  test('resets attributes to the defaults of its kind, and sends no empty bucket', async () => {
    const kind = { Type: 'network', Scheme: 'internal' };
    const LoadBalancerAttributes = tagsFromMap({
      'access_logs.s3.enabled': 'true',
      'access_logs.s3.bucket': 'logs',
      'ipv6.deny_all_igw_traffic': 'false',
      'load_balancing.cross_zone.enabled': 'true',
    });
    const [{ Attributes }] = writes(await balancers.update({ ...kind, LoadBalancerAttributes }, kind));
    expect(tagsToMap(Attributes)).toEqual({
      'access_logs.s3.enabled': 'false',
      'ipv6.deny_all_igw_traffic': 'true',
      'load_balancing.cross_zone.enabled': 'false',
    });
  });

  test('is dual-stack only while its subnets are', async () => {
    const [single, dual] = [{ Subnets: ['v4'] }, { Subnets: ['v6'], IpAddressType: 'dualstack' }];
    expect(operations(await balancers.update(single, dual))).toEqual(['SetSubnets', 'SetIpAddressType']);
    expect(operations(await balancers.update(dual, single))).toEqual(['SetIpAddressType', 'SetSubnets']);
  });

  test('is deleted only once it is gone', async () => {
    elb.on('DescribeLoadBalancers').callsFake(inTurn(balancerIn('active'), awsError('LoadBalancerNotFoundException')));
    expect(await balancers.delete()).toMatchObject({ status: 'done', tasks: 2 });
  });
});

describe('a target group', () => {
  test.each([
    [{ Protocol: 'TCP' }, { HealthCheckProtocol: 'TCP', HealthCheckTimeoutSeconds: 10 }],
    [
      { Protocol: 'HTTP', ProtocolVersion: 'GRPC' },
      {
        HealthCheckProtocol: 'HTTP',
        HealthCheckTimeoutSeconds: 5,
        HealthCheckPath: '/AWS.ALB/healthcheck',
        Matcher: { GrpcCode: '12' },
      },
    ],
    [{ TargetType: 'lambda' }, { HealthCheckTimeoutSeconds: 30, HealthCheckPath: '/', Matcher: { HttpCode: '200' } }],
  ])('of the kind %j gets the default health check of that kind back', async (kind, defaults) => {
    const check = { HealthCheckProtocol: 'HTTPS', HealthCheckTimeoutSeconds: 3, HealthCheckPath: '/a', Matcher: {} };
    expect(writes(await groups.update({ ...kind, ...check }, kind))).toEqual([{ TargetGroupArn, ...defaults }]);
  });

  test.each([
    ['registers the new address first', 'ip', { Id: 'b' }, ['RegisterTargets', 'DeregisterTargets']],
    ['makes room for its one function', 'lambda', { Id: 'b' }, ['DeregisterTargets', 'RegisterTargets']],
    [
      'keeps a target whose zone changes',
      'ip',
      { Id: 'a', AvailabilityZone: 'all' },
      ['DeregisterTargets', 'RegisterTargets'],
    ],
    ['keeps a target that now spells out its port', 'ip', { Id: 'a', Port: 80 }, []],
  ])('%s', async (_name, TargetType, target, expected) => {
    const kind = { TargetType, Port: 80 };
    const outcome = await groups.update({ ...kind, Targets: [{ Id: 'a' }] }, { ...kind, Targets: [target] });
    expect(operations(outcome)).toEqual(expected);
  });

  test('gives up a target that is gone already', async () => {
    elb.on('DeregisterTargets').rejects(awsError('InvalidTargetException'));
    expect((await groups.update({ Targets: [{ Id: 'i-1' }] }, {})).status).toBe('done');
  });

  test('names its load balancers when it is read, and not when it is new', async () => {
    elb
      .on('CreateTargetGroup')
      .resolves({ TargetGroups: [{ TargetGroupArn, TargetGroupName: 'web', LoadBalancerArns: [] }] });
    elb
      .on('DescribeTargetGroups')
      .resolves({ TargetGroups: [{ TargetGroupArn, LoadBalancerArns: [LoadBalancerArn] }] });
    const identity = succeeded(await groups.create({ Name: 'web' }));
    expect(identity.attributes).toEqual({
      TargetGroupArn,
      TargetGroupFullName: 'targetgroup/web/2',
      TargetGroupName: 'web',
    });
    const read = await drive((context) => targetGroup.readAttributes(recordOf(identity, {}), context));
    expect(succeeded(read).LoadBalancerArns).toEqual([LoadBalancerArn]);
  });

  test('that stays in use fails its delete after two minutes', async () => {
    elb.on('DeleteTargetGroup').rejects(awsError('ResourceInUseException'));
    let now = Date.now();
    const clock = jest.spyOn(Date, 'now').mockImplementation(() => now);
    const pause = async () => {
      now += 60_000;
    };
    const outcome = await groups.delete({}, { pause }).finally(() => clock.mockRestore());
    expect(outcome).toMatchObject({ status: 'failed', tasks: 3 });
  });
});

describe('a listener', () => {
  const base = { LoadBalancerArn, DefaultActions, Port: 443 };

  test('keeps the live actions when something else changes', async () => {
    expect(writes(await listeners.update(base, { ...base, Port: 8443 }))).toEqual([{ ListenerArn, Port: 8443 }]);
  });

  test.each([
    ['HTTPS', { MutualAuthentication: { Mode: 'verify' } }, 'HTTPS', { MutualAuthentication: { Mode: 'off' } }],
    ['TLS', { AlpnPolicy: ['HTTP2Only'] }, 'TLS', { AlpnPolicy: ['None'] }],
    ['HTTPS', { SslPolicy: 'strict', Certificates: [{ CertificateArn: 'a' }] }, 'HTTP', { Protocol: 'HTTP' }],
  ])('of %s that drops %j and ends as %s sends %j', async (Protocol, dropped, after, sent) => {
    const outcome = await listeners.update({ ...base, Protocol, ...dropped }, { ...base, Protocol: after });
    expect(writes(outcome)).toEqual([{ ListenerArn, ...sent }]);
  });
});

describe("a listener's certificates", () => {
  const declaring = (...arns: string[]) => ({
    ListenerArn,
    Certificates: arns.map((CertificateArn) => ({ CertificateArn })),
  });

  test('leave what another resource declares', async () => {
    const outcome = await certificates.delete(declaring('a', 'b'), { ownedByOthers: [`${ListenerArn}|a`] });
    expect(writes(outcome)).toEqual([declaring('b')]);
  });

  test('are rolled back to those that were there before', async () => {
    const listed = [{ CertificateArn: 'a' }, { CertificateArn: 'b', IsDefault: true }];
    elb.on('DescribeListenerCertificates').resolves({ Certificates: listed });
    const { displaced } = (await certificates.create(declaring('a', 'b'))).callbackContext;
    expect(displaced).toEqual({ [`${ListenerArn}|a`]: true, [`${ListenerArn}|b`]: null });
    const outcome = await certificates.delete(declaring('a', 'b'), { restore: { [`${ListenerArn}|a`]: true } });
    expect(writes(outcome)).toEqual([declaring('b')]);
  });

  test('are deleted although one has become the default', async () => {
    const refusal = awsError('OperationNotPermittedException', 'Default certificate cannot be removed');
    elb.on('RemoveListenerCertificates').rejects(refusal);
    expect((await certificates.delete(declaring('a'))).status).toBe('done');
  });
});

describe("a listener's port", () => {
  const on = (Port: number, rest = {}) =>
    resource('ElasticLoadBalancingV2::Listener', { LoadBalancerArn, DefaultActions, Port }, rest);

  test('cannot be declared twice, because the second create would return the first listener', async () => {
    await expect(new Rehearsal().deploy({ A: on(80), B: on(80) })).rejects.toMatchObject(refused('INVALID_TEMPLATE'));
  });

  test('can go to a new listener once the old one has moved', async () => {
    const stack = await Rehearsal.of({ A: on(80) });
    expect(await stack.calls({ A: on(8080), B: on(80, { DependsOn: 'A' }) })).toEqual(['update A sdk', 'create B sdk']);
  });
});
