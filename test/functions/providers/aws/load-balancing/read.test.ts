import { writes } from '../../harness/mocked';
import { readingsOf } from '../../harness/readings';

describe('a listener', () => {
  const listener = readingsOf('AWS::ElasticLoadBalancingV2::Listener', 'arn:listener');
  const oidc = { AuthorizationEndpoint: 'a', ClientId: 'b', Issuer: 'c', TokenEndpoint: 'd', UserInfoEndpoint: 'e' };
  const signIn = (AuthenticateOidcConfig: object) => ({ Type: 'authenticate-oidc', Order: 1, AuthenticateOidcConfig });
  const forward = (TargetGroupArn: string) => ({ Type: 'forward', Order: 2, TargetGroupArn });
  const address = { LoadBalancerArn: 'arn:balancer', Protocol: 'HTTPS', Port: 443 };
  const declared = { ...address, DefaultActions: [signIn({ ...oidc, ClientSecret: 'secret' }), forward('arn:blue')] };
  const live = (TargetGroupArn: string) => {
    const ForwardConfig = {
      TargetGroups: [{ TargetGroupArn, Weight: 1 }],
      TargetGroupStickinessConfig: { Enabled: false },
    };
    const DefaultActions = [{ ...forward(TargetGroupArn), ForwardConfig }, signIn({ ...oidc, Scope: 'openid' })];
    return { DescribeListeners: { Listeners: [{ ...address, DefaultActions }] } };
  };

  test('has not drifted for the members that the service adds or hides', async () => {
    expect(await listener.differences(declared, live('arn:blue'))).toEqual({});
  });

  test('gets its declared actions back, with their secret', async () => {
    expect(writes(await listener.revert(declared, live('arn:green')))).toEqual([
      { ListenerArn: 'arn:listener', DefaultActions: declared.DefaultActions },
    ]);
  });
});

test("a target group registers a lost target again, and keeps a service's", async () => {
  const group = readingsOf('AWS::ElasticLoadBalancingV2::TargetGroup', 'arn:group');
  const target = (Id: string, State: string) => ({ Target: { Id, Port: 80 }, TargetHealth: { State } });
  const outcome = await group.revert(
    { Port: 80, Targets: [{ Id: 'i-1' }, { Id: 'i-2' }] },
    {
      DescribeTargetGroups: { TargetGroups: [{ Port: 80 }] },
      DescribeTargetHealth: {
        TargetHealthDescriptions: [target('i-1', 'unhealthy'), target('i-2', 'draining'), target('i-3', 'healthy')],
      },
    },
  );
  expect(writes(outcome)).toEqual([{ TargetGroupArn: 'arn:group', Targets: [{ Id: 'i-2', Port: 80 }] }]);
});

test('a load balancer is compared in its declared attributes and mappings', async () => {
  const declared = {
    LoadBalancerAttributes: [{ Key: 'deletion_protection.enabled', Value: true }],
    SubnetMappings: [{ SubnetId: 'subnet-1', AllocationId: 'eipalloc-1' }],
  };
  const zone = {
    SubnetId: 'subnet-1',
    LoadBalancerAddresses: [{ AllocationId: 'eipalloc-1', IpAddress: '192.0.2.1' }],
  };
  const Attributes = [
    { Key: 'idle_timeout.timeout_seconds', Value: '60' },
    { Key: 'deletion_protection.enabled', Value: 'false' },
  ];
  const replies = {
    DescribeLoadBalancers: { LoadBalancers: [{ AvailabilityZones: [zone] }] },
    DescribeLoadBalancerAttributes: { Attributes },
  };
  const balancer = readingsOf('AWS::ElasticLoadBalancingV2::LoadBalancer', 'arn:balancer');
  expect(await balancer.differences(declared, replies)).toEqual({ 'LoadBalancerAttributes.0.Value': false });
});
