import { securityChangesOf, simulateBoth } from '../../../../functions/engine';
import { queue, ref, resource } from '../../../support/stacks';
import { Rehearsal, refused } from '../rehearsal';

const LIVE = { physicalId: 'url', properties: { VisibilityTimeout: 45 } };
const Jobs = queue({ VisibilityTimeout: 60 });
const Bad = queue({}, { DependsOn: ['Jobs'] });

function importing(imports: object = { Jobs: LIVE }) {
  return Object.assign(new Rehearsal(), { imports, failing: ['create Bad sdk'] });
}

test('an import is one line with the update that follows it, and gets its policy only at the commit', async () => {
  const stack = importing();
  expect(await stack.dryRun({ Jobs })).toMatchObject([
    { action: 'IMPORT', physicalId: 'url', properties: [{ path: 'VisibilityTimeout', before: 45, after: 60 }] },
  ]);
  expect(await stack.calls({ Jobs })).toEqual(['update Jobs sdk']);
  expect((await stack.destroy()).calls).toEqual(['delete Jobs sdk']);
});

test('an import that matches calls nothing', async () => {
  const stack = importing();
  const template = { Jobs: queue(LIVE.properties) };
  expect((await stack.dryRun(template)).map(({ action, properties }) => [action, properties])).toEqual([
    ['IMPORT', undefined],
  ]);
  expect([await stack.calls(template), stack.record('Jobs').physicalId]).toEqual([[], 'url']);
});

test('a rollback puts the resource back and forgets it, also after its own update failed halfway', async () => {
  for (const failing of ['create Bad sdk', 'update Jobs sdk']) {
    const stack = Object.assign(importing(), { failing: [failing], failsHalfway: true });
    await stack.deploy({ Jobs, Bad }, { noRollback: true });
    stack.failing = [];
    const { calls, operations, failure } = await stack.rollback();
    expect([calls, operations[0].properties, failure]).toEqual([['update Jobs sdk'], LIVE.properties, undefined]);
    expect([stack.state.resources, stack.journal]).toEqual([{}, undefined]);
  }
});

test('until a deploy has succeeded, no later run deletes or replaces what was imported', async () => {
  const failed = async () => {
    const stack = importing();
    await stack.deploy({ Jobs, Bad }, { noRollback: true });
    return stack;
  };
  expect((await (await failed()).destroy()).calls).toEqual([]);
  expect(await (await failed()).calls({ Other: queue() })).toEqual(['create Other sdk']);
  await expect(
    (await failed()).deploy({ Jobs: queue({ FifoQueue: true }) }, { forceStatefulRecreation: true }),
  ).rejects.toMatchObject(refused('IMPORT_FAILED', 'FifoQueue cannot be changed in place'));
});

test('no option lets an import replace its resource', async () => {
  const options = { replace: true, forceStatefulRecreation: true };
  await expect(importing().deploy({ Jobs: queue({ QueueName: 'other' }) }, options)).rejects.toMatchObject(
    refused('IMPORT_FAILED'),
  );
  await expect(importing().deploy({ Jobs }, { ...options, recreate: ['Jobs'] })).rejects.toMatchObject(
    refused('IMPORT_FAILED', 'it is to be recreated'),
  );
});

test('an update that the handler will not make in place fails the import, and creates nothing', async () => {
  const stack = importing({ Jobs: { ...LIVE, provisionedBy: 'cc-api' } });
  Object.assign(stack, {
    failing: ['update Jobs cc-api'],
    error: { name: 'NotUpdatable', awsErrorCode: 'NotUpdatable', message: 'No.' },
  });
  const { calls, failure } = await stack.deploy({ Jobs }, { pinCcApi: ['Jobs'], forceStatefulRecreation: true });
  expect([calls, failure, stack.state.resources]).toEqual([['update Jobs cc-api'], 'IMPORT_FAILED', {}]);
});

describe('a bucket that is emptied by a custom resource', () => {
  const properties = { Tags: [{ Key: 'aws-cdk:auto-delete-objects', Value: 'true' }] };
  const template = {
    Files: resource('S3::Bucket', properties),
    Empty: resource('Custom::S3AutoDeleteObjects', {
      ServiceToken: 'arn:aws:lambda:eu-west-1:123456789012:function:f',
      BucketName: ref('Files'),
    }),
  };

  test('is not emptied by the rollback of its import, and is by a later destroy', async () => {
    const stack = importing({ Files: { physicalId: 'files', properties } });
    const { calls } = await stack.deploy({ ...template, Bad: queue({}, { DependsOn: ['Empty'] }) });
    expect([calls, stack.state.resources]).toEqual([['create Empty sdk', 'create Bad sdk'], {}]);
    await stack.deploy(template);
    expect((await stack.destroy()).calls).toEqual(['delete Empty sdk', 'delete Files sdk']);
  });

  test('is not emptied after a failed deploy in which it took the place of a deleted one', async () => {
    const stack = await Rehearsal.of(template);
    const imports = { Files: { physicalId: 'restored', properties } };
    Object.assign(stack, { drift: { Files: null }, imports, failing: ['create Bad sdk'] });
    await stack.deploy({ ...template, Bad: queue({}, { DependsOn: ['Empty'] }) }, { noRollback: true });
    expect(stack.record('Empty').properties.BucketName).toBe('restored');
    expect((await stack.destroy()).calls).toEqual([]);
  });

  test('is forgotten together with that', async () => {
    const stack = await Rehearsal.of(template);
    const { events, calls } = await stack.forget('Files');
    expect(events).toContainEqual(
      expect.objectContaining({ logicalId: 'Empty', reason: 'its delete would empty Files' }),
    );
    expect([calls, stack.state.resources]).toEqual([[], {}]);
  });
});

test('permissions are compared with the live ones', async () => {
  const trusting = (Service: string) => ({
    AssumeRolePolicyDocument: { Statement: [{ Effect: 'Allow', Principal: { Service }, Action: 'sts:AssumeRole' }] },
  });
  const broadens = async (service: string) => {
    const stack = importing({ Role: { physicalId: 'worker', properties: trusting('lambda.amazonaws.com') } });
    const { run } = await stack.plan('deploy', { Role: resource('IAM::Role', trusting(service)) }, {});
    return securityChangesOf(run, simulateBoth(run).possible).broadensPermissions;
  };
  expect([await broadens('lambda.amazonaws.com'), await broadens('ec2.amazonaws.com')]).toEqual([undefined, true]);
});

test('a plan allows only its own import, and only the values that it showed', async () => {
  const stack = importing();
  stack.approved = { bounds: (await stack.plan('deploy', { Jobs }, {})).bounds };
  await expect(stack.deploy({ Jobs: queue({ VisibilityTimeout: 1 }) })).rejects.toMatchObject(refused('PLAN_EXCEEDED'));
  stack.imports = { Jobs: { ...LIVE, physicalId: 'another' } };
  await expect(stack.deploy({ Jobs })).rejects.toMatchObject(refused('PLAN_EXCEEDED', 'imported from another'));
});

test('forgetting takes the pending deletes of the address too, and no others', async () => {
  const stack = await Rehearsal.of({ One: queue(), Two: queue() });
  stack.failing = ['delete One sdk', 'delete Two sdk'];
  await stack.deploy({ Three: queue() });
  await stack.forget('One');
  expect(stack.state.pendingDeletes.map(({ logicalId }) => logicalId)).toEqual(['Two']);
  await expect(stack.forget('One')).rejects.toMatchObject(refused('INVALID_INPUT', 'the state has no such resource'));
});
