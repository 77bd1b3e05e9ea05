import { readingsOf } from '../../harness/readings';

const distribution = readingsOf('AWS::CloudFront::Distribution', 'E1');
const behavior = (PathPattern?: string) => ({
  PathPattern,
  TargetOriginId: 'site',
  ViewerProtocolPolicy: 'https-only',
  CachePolicyId: 'policy',
});
const declared = {
  DistributionConfig: {
    Enabled: true,
    Aliases: ['WWW.example.com'],
    Origins: [{ Id: 'site', DomainName: 'example.org' }],
    DefaultCacheBehavior: { ...behavior(), DefaultTTL: 60, ForwardedValues: { QueryString: true } },
    CacheBehaviors: [behavior('/a/*'), behavior('/*.png')],
    ViewerCertificate: { CloudFrontDefaultCertificate: true, MinimumProtocolVersion: 'TLSv1.2_2021' },
  },
};
const counted = (Items: unknown[]) => ({ Quantity: Items.length, Items });
const live = (...patterns: string[]) => ({
  GetDistribution: {
    Distribution: {
      DistributionConfig: {
        Enabled: true,
        Aliases: counted(['www.example.com']),
        Origins: counted([{ Id: 'site', DomainName: 'example.org', CustomHeaders: { Quantity: 0 } }]),
        DefaultCacheBehavior: behavior(),
        CacheBehaviors: counted(patterns.map(behavior)),
        ViewerCertificate: { CloudFrontDefaultCertificate: true, MinimumProtocolVersion: 'TLSv1' },
      },
    },
  },
});

test('the settings that CloudFront ignores are not compared', async () => {
  expect(await distribution.differences(declared, live('/a/*', '/*.png'))).toEqual({});
  expect(await distribution.skipped(declared, live('/a/*', '/*.png'))).toEqual([
    'DistributionConfig.DefaultCacheBehavior.DefaultTTL',
    'DistributionConfig.DefaultCacheBehavior.ForwardedValues',
    'DistributionConfig.ViewerCertificate.MinimumProtocolVersion',
  ]);
});

test('behaviors in another order are drift, because the first that matches wins', async () => {
  expect(await distribution.status(declared, live('/*.png', '/a/*'))).toBe('MODIFIED');
});
